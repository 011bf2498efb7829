#include <gmock/gmock.h>

#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

TEST(Migration, CostsAPacketAndKernelTime) {
  const Json results =
      simulate("thread 0\nmigrate 7",
               {"os.costs.system_call_cycles=100", "os.costs.switch_cycles=1000",
                "os.costs.interrupt_cycles=500", "os.costs.switch_overlap_cycles=300"});
  constexpr int packet = 3 * 7 + (3 + 64) + 4;
  EXPECT_EQ(results["operations"]["migrate"]["max_ns"], 100 + 1000 + packet + (500 + 1000 - 300));
  EXPECT_EQ(thread_of(results, 0)["core"], 7);
}

TEST(Migration, LeavesTheWorkingSetBehindWhichASleepDoesNot) {
  const auto second_pass = [](const char* pause) {
    return simulate(fmt::format("thread 0\nwrite 0 4096\n{}\nmark before\nread 0 4096\nmark after",
                                pause))["marks"][0];
  };
  EXPECT_EQ(second_pass("sleep 100000")["mean_ns"], 64);
  EXPECT_EQ(second_pass("sleep 100000")["mean_misses"], 0);
  EXPECT_EQ(second_pass("migrate 9")["mean_misses"], 64);
}

TEST(Migration, IsSafeWhileHoldingALock) {
  const std::string events =
      "thread 0-5\nrepeat 5\nlock m\nmigrate 1\nmigrate 0\nunlock m\nmigrate 2\nend\nthread "
      "6\njoin 0-5";
  for (const std::string_view backend : guest::backend_names()) {
    const Json results = simulate(
        events, {fmt::format("sync.backend={}", backend), "mesh.height=1", "os.timeslot_us=20"});
    EXPECT_EQ(results["operations"]["unlock"]["count"], 30) << backend;
  }
}

TEST(Migration, FencesOnlyRequestsThatHadNoReply) {
  const std::string events =
      "thread 0\nlock m\nunlock m\nmigrate 1\nlock m\nunlock m\ncompute 90000";
  const Json results = simulate(events, {"sync.home_tiles.m=63"});
  EXPECT_EQ(results["sync_units"][63]["requests"], 1 + 4 + 1);
  const Json without_post =
      simulate("thread 0\nlock m\nmigrate 1\nunlock m\ncompute 90000", {"sync.home_tiles.m=63"});
  EXPECT_EQ(without_post["sync_units"][63]["requests"], 1 + 2);
}

TEST(Migration, NeedsACoreThatThreadsMayUse) {
  EXPECT_EQ(error_of([] { simulate("thread 0\nmigrate 64"); }),
            "2: test.trace:3: no thread can migrate to core 64, which is not on this mesh");
  EXPECT_THAT(
      error_of([] { simulate("thread 0\nlock m\nunlock m\nmigrate 63", {"sync.backend=rcl"}); }),
      testing::HasSubstr("an rcl server"));
}

TEST(Marks, GiveARegionOfInterestOverAllThreads) {
  const Json region =
      simulate("thread 0\ncompute 100\nthread 0-1\nmark begin\ncompute 50\nmark end",
               {"sync.backend=ideal"})["marks"][0];
  EXPECT_EQ(region["count"], 2);
  EXPECT_EQ(region["mean_ns"], 50);
  EXPECT_EQ(region["span_ns"], 150);
}

TEST(Balancing, MovesAWaitingThreadIfItsWorkingSetIsWorthLessThanTheWait) {
  // Threads 0 and 2 start on one core; the other is soon idle.
  const std::string events =
      "thread 1\ncompute 10\nthread 2\nread 0 32768\nthread 0\nsleep 200000\ncompute "
      "4000000\nthread 2\ncompute 4000000";
  const auto run = [&](const Settings& settings) {
    return simulate(events, Settings{"mesh.width=2", "mesh.height=1"} + settings);
  };
  EXPECT_GT(run({})["total_ns"], 8'000'000);
  EXPECT_LT(run({"os.balancing=always"})["total_ns"], 4'300'000);
  EXPECT_LT(run({"os.balancing=cost_aware"})["total_ns"], 5'300'000);

  const std::string warm =
      "thread 1\ncompute 1500000\nthread 0\nread 0 32768\ncompute 4000000\nthread 2\nread 0x80000 "
      "32768\ncompute 4000000";
  const auto moves = [&](const char* line_cycles) {
    return simulate(warm, {"mesh.width=2", "mesh.height=1", "os.balancing=cost_aware",
                           line_cycles})["scheduler"]["migrations"];
  };
  EXPECT_EQ(moves("os.balancing_line_cycles=80"), 1);
  EXPECT_EQ(moves("os.balancing_line_cycles=5000"), 0);
}

}  // namespace
}  // namespace subutai::test
