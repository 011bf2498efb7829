#include <gmock/gmock.h>

#include "platform/results/summary.hpp"
#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"
#include "tests/support/scratch.hpp"

namespace subutai::test {
namespace {

traces::Trace recording(const std::string& name) {
  return traces::read_trace(source_file(fmt::format("traces/data/{}.trace.zst", name)));
}

TEST(Results, IdealMatchesTheIndependentlyComputedRunTimes) {
  // From a separate replay program, written when the recordings were made.
  const std::vector<std::pair<std::string, double>> ideal_ns = {{"bodytrack-16", 87899128},
                                                                {"bodytrack-64", 58239671},
                                                                {"x264-64", 970316899},
                                                                {"ferret-64", 74008449},
                                                                {"pigz-64", 27733044}};
  for (const auto& [name, expected] : ideal_ns) {
    EXPECT_NEAR(simulate_all({recording(name)}, {"sync.backend=ideal"})["total_ns"].get<double>(),
                expected, expected / 20'000)
        << name;
  }
}

TEST(Results, ARealProgramFinishesOnEveryBackendAndChip) {
  const traces::Trace trace = recording("pigz-64");
  std::vector<Settings> chips = {{"sync_unit.queue_entries=4", "sync_unit.control_entries=2"}};
  for (const std::string_view backend : guest::backend_names()) {
    for (const int side : {backend == "rcl" ? 2 : 1, 4}) {
      if (backend == "spin" && side > 1)
        continue;  // A storm of compare-and-swaps is slow to simulate.
      chips.push_back({fmt::format("sync.backend={}", backend), fmt::format("mesh.width={}", side),
                       fmt::format("mesh.height={}", side)});
    }
  }
  for (const Settings& chip : chips) {
    const Json operations = simulate_all({trace}, chip)["operations"];
    EXPECT_EQ(operations["lock"]["count"], 4583);
    EXPECT_EQ(operations["cond_wait"]["count"], 1327);
    EXPECT_EQ(operations["cond_broadcast"]["count"], 3971);
  }
}

TEST(Results, EachThreadsTimesAddUpAtAnyClockRate) {
  for (const char* backend : {"sync.backend=subutai", "sync.backend=futex"}) {
    const Json results =
        simulate_all({recording("ferret-64")}, {"clock_mhz=2333", "mesh.height=3", backend});
    for (const Json& thread : results["applications"][0]["threads"]) {
      std::uint64_t sum = 0;
      for (const auto& account : platform::time_accounts)
        sum += thread[account.key].get<std::uint64_t>();
      EXPECT_EQ(thread["total_ns"], sum);
      EXPECT_LE(thread["sync_mesh_ns"].get<int>() + thread["sync_unit_ns"].get<int>(),
                thread["sync_ns"].get<std::int64_t>() + 1);
    }
    EXPECT_NEAR(platform::sum_over_threads(results, "compute_ns"), 461737780 / 2.333, 63);
  }
}

TEST(Results, CountWaitingAndHoldingPerObject) {
  const Json results =
      simulate("thread 0-2\nlock m\ncompute 100\nunlock m", {"sync.backend=ideal"});
  const Json& mutex = object_of(results, "m");
  EXPECT_EQ(mutex["contended_uses"], 2);
  EXPECT_EQ(mutex["longest_queue"], 2);
  EXPECT_EQ(mutex["wait_ns"], 100 + 200);
  EXPECT_EQ(mutex["hold_ns"], 300);
  EXPECT_EQ(results["operations"]["lock"]["queued"]["mean_ns"], 150);
  EXPECT_EQ(results["operations"]["barrier_wait"]["count"], 0);
}

TEST(Results, BackgroundTrafficSlowsTheProgramAndIsCountedApart) {
  const std::string events = "thread 0\nrepeat 50\nlock m\nunlock m\nend";
  const Json quiet = simulate(events, {"sync.home_tiles.m=63"});
  const Json busy = simulate(events, {"sync.home_tiles.m=63", "noc.background.rate=0.2"});
  EXPECT_GT(busy["total_ns"], quiet["total_ns"]);
  EXPECT_GT(busy["noc"]["background"]["packets"], 1000);
  EXPECT_EQ(busy["noc"]["packets"], quiet["noc"]["packets"]);
}

TEST(Results, WarnOfBackgroundTrafficOnlyIfTheMeshCannotCarryIt) {
  // BookSim puts the saturation of this traffic at 0.375.
  const auto warnings_at = [](const std::string& rate) {
    return simulate("thread 0\ncompute 5000", {"noc.background.rate=" + rate})["warnings"];
  };
  EXPECT_EQ(warnings_at("0.33"), Json::array());
  EXPECT_THAT(warnings_at("0.5").dump(), testing::ContainsRegex("saturated.*noc.background.rate"));
}

TEST(Results, WarnOfALoadAtWhichTheFastMeshDoesNotHold) {
  const auto warnings_at = [](const std::string& rate) {
    return simulate("thread 0\ncompute 5000",
                    {"noc.model=fast", "noc.background.rate=" + rate})["warnings"];
  };
  EXPECT_EQ(warnings_at("0.2"), Json::array());
  EXPECT_THAT(warnings_at("0.36").dump(), testing::HasSubstr("too busy for noc.model=fast"));
}

TEST(Results, AProgramWithoutSynchronizationTakesTheSameTimeOnEveryBackEnd) {
  const auto time_on = [](const std::string& backend) {
    return simulate("thread 0-7\nrepeat 20\ncompute 10\nadd word 1\nend",
                    {"sync.backend=" + backend, "os.costs.switch_cycles=0"})["total_ns"];
  };
  const Json expected = time_on("ideal");
  for (const char* backend : {"subutai", "futex", "mcs", "rcl"})
    EXPECT_EQ(time_on(backend), expected) << backend;
}

TEST(Summary, SaysWhenATraceHadNoAccesses) {
  const auto note = testing::HasSubstr("has no memory accesses");
  EXPECT_THAT(platform::summarize_results(simulate("thread 0\ncompute 5")), note);
  EXPECT_THAT(platform::summarize_results(simulate("thread 0\nread 0")), testing::Not(note));
}

}  // namespace
}  // namespace subutai::test
