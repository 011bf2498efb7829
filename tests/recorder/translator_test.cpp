#include "traces/recorder/translator.hpp"

#include "io/symbol_names.hpp"
#include "tests/recorder/recording.hpp"
#include "traces/writer.hpp"

namespace subutai::test {
namespace {

using recorder::Entry;
using recorder::Tag;

constexpr std::uint64_t mutex_at = 0x100, cond_at = 0x200, barrier_at = 0x300, sem_at = 0x400;

/// Thread 1 waits for main's second signal, and outlives the condition; then the two meet.
const std::vector<Entry> handshake = {
    {Tag::Adopt, 0, 0, 70, 0},
    {Tag::BarrierInit, 0, 0, barrier_at, 2},
    {Tag::Signal, 0, 0, cond_at, 0},
    {Tag::Create, 0, 100, 71, 1},
    {Tag::Lock, 1, 10, mutex_at, 0},
    {Tag::Unlock, 1, 20, mutex_at, 0},
    {Tag::Lock, 0, 200, mutex_at, 0},
    {Tag::Signal, 0, 0, cond_at, 1},
    {Tag::Destroy, 0, 0, cond_at, 0},
    {Tag::Woken, 1, 0, mutex_at, 7},
    {Tag::Unlock, 0, 0, mutex_at, 0},
    {Tag::Lock, 1, 0, mutex_at, 0},
    {Tag::BarrierArrive, 1, 30, barrier_at, 2},
    {Tag::BarrierArrive, 0, 0, barrier_at, 2},
    {Tag::SemWait, 0, 0, sem_at, 0},
    {Tag::End, 1, 40, 0, 0},
    {Tag::Join, 0, 0, 71, 0},
};

TEST(Translator, WritesALogAsTheTraceThatOneWouldType) {
  const traces::Trace expected = traces::parse_trace(R"(subutai-trace 1
    thread 0
      barrier_init barrier 2
      cond_signal condition
      compute 100
      create 1
      compute 200
      lock mutex rank 1
      cond_signal condition
      destroy condition
      unlock mutex
      barrier_wait barrier
      sem_init semaphore 1
      sem_wait semaphore rank 0
      join 1
    thread 1
      compute 10
      lock mutex rank 0
      compute 20
      cond_wait condition mutex after 0:2 rank 2
      compute 30
      barrier_wait barrier
      compute 40
      unlock mutex
    )",
                                                     "expected");
  const recorder::Translation translation = recorder::translate(handshake);
  EXPECT_EQ(content_hash(translation.trace), content_hash(expected));
  EXPECT_EQ(translation.unposted_permits, 1);
}

TEST_F(Recording, ALogThatStopsAnywhereReplaysToItsEnd) {
  for (std::size_t length = 0; length <= handshake.size(); ++length) {
    SCOPED_TRACE(length);
    write_trace(recorder::translate({handshake.data(), length}).trace, scratch / "t.trace");
    EXPECT_GE(replay_ns("futex"), 0);
  }
}

TEST(Names, KeepOnlyTheScopesOfASymbol) {
  using io::short_name;
  EXPECT_EQ(short_name("queue_lock.0"), "queue_lock");
  EXPECT_EQ(short_name("_ZN4Pool3runIiEEvT_.isra.0"), "Pool::run");
  EXPECT_EQ(short_name("_ZNK12_GLOBAL__N_15Cache4findB5cxx11Ei"), "Cache::find");
  EXPECT_EQ(short_name("_ZZNK5Cache4findEiE4lock"), "Cache::find::lock");
  EXPECT_EQ(short_name("_ZN4TaskclEv"), "Task");
  EXPECT_EQ(short_name("_ZZ4mainENKUlvE_clEv"), "main::lambda");
  EXPECT_EQ(
      short_name("_ZNSt6thread11_State_implINS_8_InvokerISt5tupleIJZ4mainEUlvE_EEEEE6_M_runEv"),
      "main::lambda");
  EXPECT_EQ(short_name("odd name#1"), "odd_name_1");
}

}  // namespace
}  // namespace subutai::test
