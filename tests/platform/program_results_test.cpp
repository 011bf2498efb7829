#include <gmock/gmock.h>

#include "platform/results/comparison.hpp"
#include "platform/results/summary.hpp"
#include "tests/support/reporting_workload.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;

std::string warnings_of_comparing(const guest::ProgramReport& a, const guest::ProgramReport& b) {
  return platform::make_comparison(
             {{"a", results_reporting(a)}, {"b", results_reporting(b)}})["warnings"]
      .dump();
}

TEST(ProgramResults, ATraceHasNoInstructionsAndNoExitStatus) {
  const Json application = simulate("thread 0\ncompute 5")["applications"][0];
  EXPECT_EQ(application.at("instructions"), 0);
  EXPECT_EQ(application.at("exit_status"), nullptr);
  EXPECT_EQ(application.at("program"), nullptr);
}

TEST(ProgramResults, WaitingThatNoBackEndSawIsExplained) {
  const guest::ProgramReport mostly_unseen{
      .raw_futex_cycles = 500, .spin_cycles = 400, .taken_over_cycles = 100};
  const Json results = results_reporting(mostly_unseen, {"clock_mhz=500"});
  EXPECT_EQ(
      results["applications"][0]["program"]["waiting"],
      Json::parse(
          R"({"taken_over_ns": 200, "futex_ns": 1000, "spin_ns": 800, "unseen_share": 0.9})"));
  EXPECT_THAT(platform::summarize_results(results), HasSubstr("90.0% of the waiting"));
  EXPECT_THAT(platform::summarize_results(
                  results_reporting({.raw_futex_cycles = 100, .taken_over_cycles = 900})),
              testing::Not(HasSubstr("of the waiting")));
}

TEST(ProgramResults, UnsupportedSystemCallsDrawAWarningThatNamesThem) {
  EXPECT_THAT(results_reporting({.unsupported_calls = {{"socket", 2}}})["warnings"].dump(),
              testing::ContainsRegex("tool: .*not supported.*socket"));
  EXPECT_EQ(results_reporting({.system_calls = {{"read", 2}}})["warnings"], Json::array());
}

TEST(ProgramResults, ASettingThatNamesNothingInTheRunDrawsAWarning) {
  const Json warnings = results_reporting(
      {}, {"sync.overrides.tally=mcs", "os.thread_cores.0=1", "os.thread_cores.7=1"})["warnings"];
  ASSERT_EQ(warnings.size(), 2U);
  EXPECT_THAT(warnings[0], HasSubstr("no object 'tally'"));
  EXPECT_THAT(warnings[1], HasSubstr("no thread '7'"));
}

TEST(ProgramResults, AComparisonSaysHowTheRunsEndedDifferently) {
  const guest::ProgramReport usual{.outputs = {{"<stdout>", "1"}, {"log", "2"}}};
  EXPECT_EQ(warnings_of_comparing(usual, usual), "[]");
  EXPECT_THAT(warnings_of_comparing(usual, {.outputs = {{"<stdout>", "1"}, {"log", "3"}}}),
              HasSubstr("other bytes to log\""));
  EXPECT_THAT(warnings_of_comparing(usual, {.outputs = {{"<stdout>", "1"}}}),
              HasSubstr("other bytes to log\""));
  EXPECT_THAT(warnings_of_comparing({}, {.exit_status = 4}), HasSubstr("status 4, not 0"));
  EXPECT_THAT(warnings_of_comparing({}, {.arguments = {"64"}}), HasSubstr("other arguments"));
}

}  // namespace
}  // namespace subutai::test
