#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;

Execution run_long(const std::string& mode, std::vector<std::string> settings) {
  settings.insert(settings.end(), {"mesh.width=4", "mesh.height=2"});
  Execution run = simulate({guest("long_run"), mode}, {.settings = settings});
  EXPECT_EQ(run.status, 0) << run.err;
  return run;
}

double figure_of(const Execution& run, const std::string& pointer) {
  return run.results.at(nlohmann::json::json_pointer(pointer));
}

TEST(WarmCaches, GiveTheRegionTheMissesAndTheTimeOfATimedRun) {
  for (const std::string backend : {"sync.backend=native", "sync.backend=futex"}) {
    const Execution timed = run_long("once", {backend});
    const Execution warm = run_long("once", {backend, "region.timed_outside=false"});
    const Execution cold =
        run_long("once", {backend, "region.timed_outside=false", "region.warm_caches=false"});
    EXPECT_EQ(warm.out, timed.out);
    // The time also depends on who comes last to a barrier, and one wake-up is 7% of it.
    for (const auto& [figure, tolerance] :
         {std::pair("/region/caches/l1d/misses", 0.05), std::pair("/region_ns", 0.1)}) {
      const double expected = figure_of(timed, figure);
      EXPECT_NEAR(figure_of(warm, figure), expected, tolerance * expected) << backend << figure;
      EXPECT_GT(figure_of(cold, figure), 1.3 * expected) << backend << figure;
    }
    EXPECT_LE(figure_of(warm, "/region/caches/l2/misses"),
              figure_of(timed, "/region/caches/l2/misses") + 10);
  }
}

TEST(WarmCaches, StayCoherentWhenTheyAreFarTooSmall) {
  const Execution run = run_long("once", {"sync.backend=spin", "region.timed_outside=false",
                                          "cache.l1d.size_kib=1", "cache.l2.size_kib=1"});
  EXPECT_EQ(run.out, emulate({guest("long_run"), "once"}).out);
}

TEST(InstructionLimit, EndsAnEndlessProgramWithResultsAndAWarning) {
  const Execution run = run_long("endless", {"limits.instructions=1000000"});
  EXPECT_GE(run.application().at("instructions"), 1'000'000);
  EXPECT_LT(run.application().at("instructions"), 1'002'000);
  EXPECT_EQ(run.application().at("program").at("stopped_at_limit"), true);
  EXPECT_EQ(run.out, "set up\n");
  EXPECT_THAT(run.results.at("warnings").dump(), HasSubstr("limits.instructions"));
  EXPECT_THAT(run.err, HasSubstr("limits.instructions"));
}

TEST(InstructionLimit, LeavesOutWhatRanWithoutTiming) {
  const Execution run =
      run_long("endless", {"limits.instructions=50000", "region.timed_outside=false"});
  EXPECT_NEAR(figure_of(run, "/region/instructions"), 51'000, 1000);
}

TEST(InstructionLimit, ChangesNothingUnlessItIsReached) {
  const Execution limited = run_long("once", {"limits.instructions=100000000"});
  EXPECT_EQ(limited.application(), run_long("once", {}).application());
  EXPECT_EQ(limited.application().at("program").at("stopped_at_limit"), false);
}

}  // namespace
}  // namespace subutai::test
