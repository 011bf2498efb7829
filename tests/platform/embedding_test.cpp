#include <gmock/gmock.h>
#include <tlm_utils/peq_with_cb_and_phase.h>

#include <algorithm>
#include <set>

#include "examples/embedding/sparse_memory.hpp"
#include "examples/embedding/sync_driver.hpp"
#include "platform/platform.hpp"
#include "tests/support/protocol_monitor.hpp"
#include "tests/support/reporting_workload.hpp"

namespace subutai::test::embedding {
namespace {

using platform::Platform;
using sc_core::SC_NS;
using sc_core::sc_time;
using sc_core::sc_time_stamp;
using testing::HasSubstr;

/// The futex's words are evicted all the time, so they only survive if memory keeps what it is
/// given.
constexpr const char* thrashing = R"(
  thread 0-3
    barrier_init b 4
    repeat 5
      lock m
      write 0 8192
      unlock m
      barrier_wait b
    end)";

Settings small_chip(const Settings& more = {}) {
  return Settings{"mesh.width=2", "mesh.height=2", "memory.controller_tiles=[1]",
                  "cache.l1d.size_kib=1", "cache.l2.size_kib=1"} +
         more;
}

Platform platform_of(const Settings& settings, const char* events,
                     const Platform::Sockets& sockets = {}) {
  return {sc_core::sc_gen_unique_name("platform"),
          platform::load_config({}, settings),
          {trace_of(events)},
          sockets};
}

Json without_host(Json results) {
  results.erase("host");
  return results;
}

TEST(Embedding, AnyWorkloadGivesTheResultsOfARun) {
  const guest::ProgramReport report{.exit_status = 7};
  const Json alone = results_reporting(report);
  const Platform embedded(
      "platform", platform::load_config({}, {"mesh.width=2", "mesh.height=1"}),
      [&](const platform::Config& /*config*/) { return ReportingWorkload::alone(report); }, {});
  sc_core::sc_start();
  EXPECT_EQ(embedded.results()["applications"][0]["exit_status"], 7);
  EXPECT_EQ(without_host(embedded.results()), without_host(alone));
}

TEST(Embedding, TwoPlatformsOnOtherClocksGiveTheResultsOfTwoRuns) {
  const Settings slow = small_chip({"clock_mhz=700", "sync.backend=futex"});
  const Settings fast = small_chip({"clock_mhz=3000"});
  const Json slow_alone = simulate(thrashing, slow);
  const Json fast_alone = simulate(thrashing, fast);
  const Platform first = platform_of(slow, thrashing);
  const Platform second = platform_of(fast, thrashing);
  sc_time second_ended;
  sc_core::sc_spawn([&] {
    sc_core::wait(second.finished_event());
    second_ended = sc_time_stamp();
  });
  sc_core::sc_start();
  EXPECT_EQ(without_host(first.results()), without_host(slow_alone));
  EXPECT_EQ(without_host(second.results()), without_host(fast_alone));
  EXPECT_NEAR(second_ended / sc_time(1, SC_NS), fast_alone["total_ns"].get<double>(), 1);
}

TEST(Embedding, NeverRunsAheadOfTheLimitOfAStart) {
  const Platform chip = platform_of(small_chip({"sync.backend=ideal"}), "thread 0\ncompute 1000");
  sc_core::sc_start(999, SC_NS);
  EXPECT_EQ(sc_time_stamp(), sc_time(999, SC_NS));
  EXPECT_FALSE(chip.finished());
  EXPECT_THAT(error_of([&] { chip.results(); }), HasSubstr("has not finished"));
  sc_core::sc_start(2, SC_NS);
  EXPECT_EQ(chip.results()["total_ns"], 1000);
}

TEST(Embedding, AUsersMemoryOfTheSameLatencyChangesNoTime) {
  const Settings settings = small_chip({"sync.backend=futex", "memory.latency_cycles=60"});
  const Json built_in = simulate(thrashing, settings);
  Platform chip = platform_of(settings + Settings{"memory.latency_cycles=1"}, thrashing,
                              {.memories = {TileId{1}}});
  SparseMemory memory("memory", {60, SC_NS});
  const ProtocolMonitor monitor("monitor", chip.memory(TileId{1}).socket, memory.socket);
  sc_core::sc_start();
  EXPECT_EQ(chip.results()["total_ns"], built_in["total_ns"]);
  EXPECT_EQ(chip.results()["caches"], built_in["caches"]);
  EXPECT_EQ(memory.reads, built_in["caches"]["memory"]["reads"]);
  EXPECT_GT(memory.writes, 100);
  EXPECT_EQ(monitor.completed, memory.reads + memory.writes);
}

/// Has only the non-blocking interface, and answers after 500 ns.
class LateTarget : public sc_core::sc_module {
 public:
  LateTarget(const sc_core::sc_module_name& name, tlm::tlm_response_status status)
      : sc_module(name), status_(status) {
    socket.register_nb_transport_fw(this, &LateTarget::forward);
  }

  tlm_utils::simple_target_socket<LateTarget> socket{"socket"};

 private:
  tlm::tlm_sync_enum forward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                             sc_time& delay) {
    payload.set_response_status(status_);
    delay += sc_time(500, SC_NS);
    return tlm::TLM_COMPLETED;
  }

  tlm::tlm_response_status status_;
};

TEST(Embedding, ATargetThatWaitsDelaysEachMissByItsTime) {
  const char* three_misses = "thread 0\nread 0 192";
  const Json built_in = simulate(three_misses, small_chip({"memory.latency_cycles=100"}));
  Platform chip = platform_of(small_chip(), three_misses, {.memories = {TileId{1}}});
  LateTarget target("target", tlm::TLM_OK_RESPONSE);
  const ProtocolMonitor monitor("monitor", chip.memory(TileId{1}).socket, target.socket);
  sc_core::sc_start();
  EXPECT_EQ(chip.results()["total_ns"], built_in["total_ns"].get<int>() + 3 * (500 - 100));
}

/// A non-blocking memory that takes every request at once, and moves the data when it answers.
class PipelinedMemory : public sc_core::sc_module {
 public:
  PipelinedMemory(const sc_core::sc_module_name& name, const sc_time& read_time,
                  const sc_time& write_time)
      : sc_module(name), read_time_(read_time), write_time_(write_time) {
    socket.register_nb_transport_fw(this, &PipelinedMemory::forward);
    to_storage_.bind(storage_.socket);
  }

  tlm_utils::simple_target_socket<PipelinedMemory> socket{"socket"};
  std::size_t most_outstanding = 0;

 private:
  tlm::tlm_sync_enum forward(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                             sc_time& delay) {
    EXPECT_TRUE(outstanding_.insert(payload.get_address()).second) << "one line, twice at once";
    most_outstanding = std::max(most_outstanding, outstanding_.size());
    due_.notify(payload, tlm::BEGIN_RESP, delay + (payload.is_read() ? read_time_ : write_time_));
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  void answer(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& due_phase) {
    sc_time delay;
    to_storage_->b_transport(payload, delay);
    outstanding_.erase(payload.get_address());
    tlm::tlm_phase phase = due_phase;
    socket->nb_transport_bw(payload, phase, delay);
  }

  sc_time read_time_, write_time_;
  std::set<std::uint64_t> outstanding_;
  SparseMemory storage_{"storage", sc_core::SC_ZERO_TIME};
  tlm_utils::simple_initiator_socket<PipelinedMemory> to_storage_{"to_storage"};
  tlm_utils::peq_with_cb_and_phase<PipelinedMemory> due_{this, &PipelinedMemory::answer};
};

constexpr const char* four_streams =
    "thread 0\nread 0 4096\nthread 1\nread 8192 4096\n"
    "thread 2\nread 16384 4096\nthread 3\nread 24576 4096";

TEST(Embedding, ANonBlockingMemoryOverlapsLinesAsTheBuiltInOneDoes) {
  const Json built_in = simulate(four_streams, small_chip({"memory.latency_cycles=300"}));
  Platform chip = platform_of(small_chip(), four_streams, {.memories = {TileId{1}}});
  PipelinedMemory memory("memory", {300, SC_NS}, {300, SC_NS});
  const ProtocolMonitor monitor("monitor", chip.memory(TileId{1}).socket, memory.socket);
  sc_core::sc_start();
  EXPECT_EQ(memory.most_outstanding, 4U);
  // Packets that reach an interface in one cycle may leave it in another order.
  const double expected = built_in["total_ns"];
  EXPECT_NEAR(chip.results()["total_ns"].get<double>(), expected, expected / 100);
}

TEST(Embedding, AMemoryCanAskForOneLineAtATime) {
  Platform chip = platform_of(small_chip(), four_streams, {.memories = {TileId{1}}});
  PipelinedMemory memory("memory", {300, SC_NS}, {300, SC_NS});
  chip.memory(TileId{1}).socket.bind(memory.socket);
  EXPECT_THAT(error_of([&] { chip.memory(TileId{1}).set_max_outstanding(0); }),
              HasSubstr("at least 1"));
  chip.memory(TileId{1}).set_max_outstanding(1);
  sc_core::sc_start();
  EXPECT_EQ(memory.most_outstanding, 1U);
  EXPECT_GE(chip.results()["total_ns"], 4 * 64 * 300);
}

TEST(Embedding, AReadNeverPassesASlowWriteOfItsLine) {
  Platform chip =
      platform_of(small_chip({"sync.backend=futex"}), thrashing, {.memories = {TileId{1}}});
  PipelinedMemory memory("memory", {10, SC_NS}, {20'000, SC_NS});
  chip.memory(TileId{1}).socket.bind(memory.socket);
  sc_core::sc_start();
  EXPECT_TRUE(chip.finished());
  EXPECT_GT(memory.most_outstanding, 4U);
}

TEST(Embedding, AnErrorOfTheTargetStopsTheRunAndNamesTheAddress) {
  Platform chip = platform_of(small_chip(), "thread 0\nread 0 64", {.memories = {TileId{1}}});
  LateTarget target("target", tlm::TLM_ADDRESS_ERROR_RESPONSE);
  chip.memory(TileId{1}).socket.bind(target.socket);
  EXPECT_THAT([] { sc_core::sc_start(); },
              testing::ThrowsMessage<std::exception>(
                  testing::ContainsRegex("read of 64 bytes at 0x.* with TLM_ADDRESS_ERROR")));
}

TEST(Embedding, TheRegistersWorkOnAfterTheTraceHasEnded) {
  Platform chip = platform_of(small_chip(), thrashing, {.registers = {TileId{2}}});
  SyncDriver driver("driver", chip.registers(TileId{2}));
  sc_time locked;
  sc_core::sc_spawn([&] {
    driver.start();
    const SyncDriver::Id mutex = driver.new_mutex();
    sc_core::wait(chip.finished_event());
    driver.lock(mutex);
    locked = sc_time_stamp();
  });
  sc_core::sc_start();
  EXPECT_GT(locked, sc_time(chip.results()["total_ns"].get<double>(), SC_NS));
}

TEST(Embedding, ABarrierOfOutsidersSendsTheCoresNoHints) {
  const char* computing = "thread 0-3\ncompute 50000";
  const Settings hinting = small_chip({"sync_unit.straggler_threshold=0.5"});
  const Json alone = simulate(computing, hinting);
  Platform chip = platform_of(hinting, computing, {.registers = {TileId{0}, TileId{3}}});
  SyncDriver first("first", chip.registers(TileId{0}));
  SyncDriver second("second", chip.registers(TileId{3}));
  SyncDriver::Id barrier = 0;
  int passages = 0;
  for (SyncDriver* driver : {&first, &second}) {
    sc_core::sc_spawn([&, driver] {
      driver->start();
      if (driver == &first) barrier = first.new_barrier(2);
      sc_core::wait(100, SC_NS);
      for (int round = 0; round < 3; ++round, ++passages) driver->meet_at(barrier);
    });
  }
  sc_core::sc_start();
  EXPECT_EQ(passages, 6);
  EXPECT_EQ(chip.results()["total_ns"], alone["total_ns"]);
}

TEST(Embedding, AnOutsiderCannotUseAnObjectOfTheGuest) {
  Platform chip = platform_of(small_chip({"sync_unit.tiles=[0]"}), "thread 0\nlock m\nunlock m",
                              {.registers = {TileId{0}}});
  SyncDriver driver("driver", chip.registers(TileId{0}));
  sc_core::sc_spawn([&] {
    driver.start();
    sc_core::wait(chip.finished_event());
    // Ours is in the second control entry, and the guest's in the first.
    driver.lock(driver.new_mutex() - sync_unit::control_entry_bytes);
  });
  EXPECT_THAT([] { sc_core::sc_start(); },
              testing::ThrowsMessage<std::exception>(HasSubstr("refused")));
}

TEST(Embedding, RefusesATimeResolutionThatCannotShowItsCycles) {
  sc_core::sc_set_time_resolution(1, SC_NS);
  const Platform chip = platform_of(small_chip({"clock_mhz=3000"}), thrashing);
  EXPECT_THAT(error_of([] { sc_core::sc_start(); }), HasSubstr("1 ns, is longer than a cycle"));
}

TEST(Embedding, WrongSocketsAndSettingsAreNamed) {
  const auto error_with = [](const Settings& settings, const Platform::Sockets& sockets) {
    return error_of(
        [&] { platform_of(small_chip(settings), thrashing, sockets).registers(TileId{3}); });
  };
  EXPECT_THAT(error_with({}, {}),
              HasSubstr("tile 3 is not listed in Platform::Sockets::registers"));
  EXPECT_THAT(error_with({}, {.registers = {TileId{4}}}), HasSubstr("2: Sockets::registers"));
  EXPECT_THAT(error_with({}, {.memories = {TileId{2}}}), HasSubstr("tile 2 is not among"));
  EXPECT_THAT(error_with({"limits.simulated_ms=1"}, {}), HasSubstr("2: limits.simulated_ms"));
  EXPECT_THAT(error_with({"sync_unit.queue_entries=5000"}, {.registers = {TileId{3}}}),
              HasSubstr("up to 32 KiB"));
}

}  // namespace
}  // namespace subutai::test::embedding
