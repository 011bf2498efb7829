#include <gmock/gmock.h>

#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

Settings one_core() { return {"mesh.width=1", "mesh.height=1"}; }

/// Round figures, so that expected times can be worked out by hand.
Settings round_costs() {
  return {"os.costs.system_call_cycles=100", "os.costs.switch_cycles=1000",
          "os.costs.interrupt_cycles=500",   "os.costs.wakeup_cycles=200",
          "os.costs.create_cycles=10000",    "os.costs.switch_overlap_cycles=300"};
}

TEST(Kernel, TwoThreadsShareACoreSlotBySlot) {
  const Json results = simulate("thread 0-1\ncompute 2500000", one_core() + round_costs());
  // Four slots end in an interrupt; there are six switches. Thread 0 ends before the last one.
  constexpr int interrupt = 500 - 300;
  EXPECT_EQ(results["total_ns"], 5'000'000 + 4 * interrupt + 6 * 1000);
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 4'500'000 + 4 * interrupt + 5 * 1000);
  EXPECT_EQ(thread_of(results, 0)["compute_ns"], 2'500'000);
  EXPECT_EQ(thread_of(results, 0)["scheduler_ns"], 2'000'000 + 4 * interrupt + 5 * 1000);
}

TEST(Kernel, LongComputationCostsNoMoreEventsThanShort) {
  const Json second = simulate("thread 0-63\ncompute 1000000000");
  const Json hundred = simulate("thread 0-63\ncompute 100000000000");
  EXPECT_EQ(hundred["host"]["wheel_events"], second["host"]["wheel_events"]);
  EXPECT_EQ(hundred["total_ns"].get<std::uint64_t>() - second["total_ns"].get<std::uint64_t>(),
            99'000'000'000U);
}

TEST(Kernel, CreatingAndJoiningCrossTheMesh) {
  const Json results =
      simulate("thread 0\ncreate 1\njoin 1\nthread 1\ncompute 50000", round_costs());
  constexpr int packet = 3 * 1 + 3 + 4;
  constexpr int into_thread = 500 + 1000 - 300;
  constexpr int child_runs = 1000 + 100 + 10000 + packet + into_thread;
  EXPECT_EQ(results["noc"]["kernel"]["packets"], 3);
  EXPECT_EQ(results["total_ns"], child_runs + 50000 + 200 + packet + into_thread);
}

// The figures in the next three tests are rows of the Zephyr output that docs/model/software.md
// cites.
TEST(DefaultCosts, AHandlerReachesASleepingThreadInZephyrsTime) {
  constexpr int system_call = 380 - 160;
  constexpr int wakeup = 1460 - 1195;
  constexpr int handler_to_another_thread = 1390;
  EXPECT_EQ(simulate("thread 0\nsleep 50000")["total_ns"],
            1195 + system_call + 50000 + wakeup + handler_to_another_thread);
}

TEST(DefaultCosts, AHandlerReturnsToItsThreadInZephyrsTimeAndCheapensNoLaterSwitch) {
  // Thread 0's timer interrupts thread 1, which keeps the core until it ends.
  const Json results = simulate("thread 0\nsleep 5000\nthread 1\ncompute 50000", one_core());
  constexpr int handler_to_same_thread = 1130;
  EXPECT_EQ(results["total_ns"],
            3 * 1195 + (380 - 160) + 50000 + (1460 - 1195) + handler_to_same_thread);
}

TEST(DefaultCosts, CreatingAThreadAndSwitchingToItTakeZephyrsTime) {
  // Zephyr takes two system calls to create and start a thread, and we take one.
  const Json results = simulate("thread 0\ncreate 1\nthread 1\ncompute 1", one_core());
  EXPECT_EQ(results["total_ns"], 1195 + (2110 + 7070 - (380 - 160)) + 1);
}

TEST(Kernel, AnInterruptAndItsSwitchNeverCostLessThanEitherAlone) {
  const auto total = [](const Settings& costs) {
    return simulate(
        "thread 0\nsleep 50000",
        round_costs() + costs + Settings{"os.costs.switch_overlap_cycles=9000"})["total_ns"];
  };
  EXPECT_EQ(total({}), 1000 + 100 + 50000 + 200 + 1000);
  EXPECT_EQ(total({"os.costs.interrupt_cycles=4000"}), 1000 + 100 + 50000 + 200 + 4000);
}

TEST(Kernel, IsFreeUnderIdeal) {
  const Json results =
      simulate("thread 0\ncreate 1-2\njoin 1-2\nthread 1-2\ncompute 3000000\nyield",
               one_core() + Settings{"sync.backend=ideal"});
  EXPECT_EQ(results["total_ns"], 6'000'000);
}

TEST(Kernel, ASleeperLeavesTheCoreToOthers) {
  const Json results = simulate("thread 0\nsleep 700\ncompute 5\nthread 1\ncompute 600",
                                one_core() + Settings{"sync.backend=ideal"});
  EXPECT_EQ(results["total_ns"], 705);
  EXPECT_EQ(thread_of(results, 0)["sleep_ns"], 700);
}

TEST(Kernel, AThreadGetsOnWhenHandlersAreLongerThanTheSlot) {
  const std::string events =
      "thread 0\nlock m\nsleep 50000\ncompute 5000\nunlock m\nthread 1-4\nlock m\nunlock m";
  const Settings harsh = {"os.timeslot_us=1", "sync_unit.queue_entries=1",
                          "limits.simulated_ms=50"};
  EXPECT_EQ(simulate(events, one_core() + harsh)["operations"]["unlock"]["count"], 5);
}

TEST(Kernel, YieldLetsTheNextThreadRun) {
  const Json results = simulate("thread 0\nyield\ncompute 5\nthread 1\ncompute 600",
                                one_core() + Settings{"sync.backend=ideal"});
  EXPECT_EQ(thread_of(results, 1)["total_ns"], 600);
}

TEST(Kernel, AThreadCanBeJoinedBeforeItIsCreatedAndAfterItHasEnded) {
  const std::string events =
      "thread 0\njoin 2\nthread 1\ncompute 90000\ncreate 2\ncompute 900000\njoin 2\nthread "
      "2\ncompute 7";
  const Json results = simulate(events);
  EXPECT_GT(thread_of(results, 0)["total_ns"], 90'000);
  EXPECT_LT(thread_of(results, 0)["total_ns"], 900'000);
}

TEST(Kernel, SpreadsEachApplicationAndHonoursPins) {
  const auto trace = trace_of("thread 0-2\ncompute 10");
  const Json results =
      simulate_all({trace, trace}, {"mesh.width=2", "mesh.height=2", "os.thread_cores.1:2=0"});
  std::vector<int> cores;
  for (const Json& application : results["applications"]) {
    for (const Json& thread : application["threads"]) cores.push_back(thread["core"]);
  }
  EXPECT_THAT(cores, testing::ElementsAre(0, 1, 2, 3, 0, 0));
}

TEST(Kernel, ApplicationsDoNotShareAddresses) {
  const auto trace = trace_of("thread 0\nrepeat 50\nwrite 0x1000\nend");
  const Json caches = simulate_all({trace, trace})["caches"]["l1d"];
  EXPECT_EQ(caches["misses"], 2);
  EXPECT_EQ(caches["hits"], 98);
}

}  // namespace
}  // namespace subutai::test
