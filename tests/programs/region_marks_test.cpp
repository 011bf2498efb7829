#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;

Execution run_marked(const std::string& mode, std::vector<std::string> settings = {}) {
  settings.insert(settings.end(), {"mesh.width=2", "mesh.height=2"});
  return simulate({guest("marked_region"), mode}, {.settings = settings});
}

/// The program sleeps for whole milliseconds, and all else that it does takes less than one.
std::uint64_t region_ms(const Execution& run) {
  EXPECT_EQ(run.status, 0) << run.err;
  return run.results.at("region_ns").get<std::uint64_t>() / 1'000'000;
}

TEST(RegionMarks, DoNothingUnderQemu) {
  EXPECT_EQ(emulate({guest("marked_region"), "marks"}).status, 0);
}

TEST(RegionMarks, BoundTheRegionAcrossFilesAndLinkTimeOptimization) {
  EXPECT_EQ(region_ms(run_marked("marks")), 3);
  EXPECT_EQ(region_ms(run_marked("parsec")), 3);
}

TEST(RegionMarks, AFunctionLastsFromItsFirstEntryToItsLastReturn) {
  EXPECT_EQ(region_ms(run_marked("recursion", {"region.function=work::descend"})), 3);
  EXPECT_EQ(region_ms(run_marked("threads", {"region.function=work::descend"})), 5);
  EXPECT_EQ(region_ms(run_marked("exception", {"region.function=work::give_up"})), 2);
}

TEST(RegionMarks, AnUnknownFunctionIsAnErrorWithTheNearestName) {
  const Execution run = run_marked("marks", {"region.function=work::decend"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, HasSubstr("did you mean 'work::descend'?"));
}

TEST(RegionMarks, OutsideTheRegionTimingCanBeOff) {
  const Execution timed = run_marked("marks");
  const Execution untimed = run_marked("marks", {"region.timed_outside=false"});
  EXPECT_EQ(region_ms(untimed), 3);
  EXPECT_LT(untimed.results.at("total_ns"), timed.results.at("total_ns"));
  EXPECT_THAT(untimed.err, testing::Not(HasSubstr("never entered")));
  EXPECT_THAT(run_marked("none", {"region.timed_outside=false"}).err, HasSubstr("never entered"));
}

}  // namespace
}  // namespace subutai::test
