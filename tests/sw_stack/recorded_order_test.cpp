// Reader-writer locks and semaphores that work only in the order in which they were recorded.

#include <gmock/gmock.h>

#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

Json on_every_backend_then_ideal(const std::string& events) {
  for (const std::string_view backend : guest::backend_names()) {
    EXPECT_EQ(error_of([&] {
                simulate(events, {fmt::format("sync.backend={}", backend), "mesh.height=1"});
              }),
              "no error")
        << backend;
  }
  return simulate(events, {"sync.backend=ideal"});
}

TEST(RecordedOrder, TheGuardDoesNotKeepAnUnrankedLockIdle) {
  const std::string section =
      "write_lock r\nlock m rank {0}\nlock q rank {0}\nunlock q\nunlock m\nrw_unlock r\n";
  const Json results = on_every_backend_then_ideal(
      "thread 0\ncompute 100\n" + fmt::format(fmt::runtime(section), 0) + "thread 1\n" +
      fmt::format(fmt::runtime(section), 1));
  EXPECT_EQ(results["total_ns"], 100);
}

TEST(RecordedOrder, AWriterThatBlocksWaitsForEarlierReaders) {
  const Json results = on_every_backend_then_ideal(
      "thread 0\nwrite_lock r rank 1\njoin 1\nrw_unlock r\n"
      "thread 1\ncompute 50000\nread_lock r rank 0\nrw_unlock r");
  EXPECT_EQ(thread_of(results, 0)["replay_stall_ns"], 50'000);
}

TEST(RecordedOrder, ReadersThatBlockStillOverlapAndALaterWriterDoesNotComeBetween) {
  const Json results = on_every_backend_then_ideal(
      "thread 0\nbarrier_init b 2\nread_lock r rank 1\nbarrier_wait b\nrw_unlock r\n"
      "thread 1\ncompute 50000\nread_lock r rank 0\nbarrier_wait b\nrw_unlock r\n"
      "thread 2\ncompute 20000\nwrite_lock r rank 2\nrw_unlock r");
  EXPECT_EQ(thread_of(results, 0)["replay_stall_ns"], 0);
  EXPECT_EQ(thread_of(results, 2)["replay_stall_ns"], 30'000);
}

/// Thread 1 is first at the semaphore, but its job is sent only once that of thread 2 is done.
std::string two_jobs(bool ranked, int second_worker_arrives) {
  const auto rank = [&](int number) { return ranked ? fmt::format("rank {}", number) : ""; };
  return fmt::format(
      "# Recorded in virtual time: pool\n"
      "thread 0\ncompute 50000\nsem_post work\nsem_wait done\nsem_post work\n"
      "thread 1\nsem_wait work {}\n"
      "thread 2\ncompute {}\nsem_wait work {}\nsem_post done",
      rank(1), second_worker_arrives, rank(0));
}

TEST(RecordedOrder, AWorkerWokenForAnothersPermitTradesPlacesWithIt) {
  const Json results = on_every_backend_then_ideal(two_jobs(true, 20'000));
  EXPECT_EQ(results["replay"]["places_traded"], 1);
  EXPECT_EQ(results["replay"]["added_calls"], 0);
  EXPECT_EQ(results["total_ns"], 50'000);
}

TEST(RecordedOrder, APermitIsKeptForAWorkerThatComesLate) {
  const Json results = on_every_backend_then_ideal(two_jobs(true, 80'000));
  EXPECT_EQ(thread_of(results, 1)["replay_stall_ns"], 30'000);
  EXPECT_EQ(results["replay"]["added_calls"], 0);
  EXPECT_THAT(results["warnings"].dump(), testing::HasSubstr("order of a semaphore's permits"));
}

TEST(RecordedOrder, ASemaphoreThatOnlyServesAsALockIsTakenInAnyOrder) {
  const Json results = on_every_backend_then_ideal(
      "thread 0\nsem_init s 1\nsem_wait s rank 1\nsem_post s\n"
      "thread 1\ncompute 500\nsem_wait s rank 0\nsem_post s");
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 0);
}

TEST(RecordedOrder, ADeadlockOfARecordingWithoutRanksSaysThatTheReplayMayBeTheCause) {
  const std::string recording = two_jobs(false, 20'000);
  const auto blames_replay = testing::HasSubstr("The replay may be the cause");
  EXPECT_THAT(error_of([&] { simulate(recording); }), blames_replay);
  EXPECT_THAT(error_of([&] { simulate(recording.substr(recording.find('\n'))); }),
              testing::AllOf(testing::StartsWith("3: "), testing::Not(blames_replay)));
}

}  // namespace
}  // namespace subutai::test
