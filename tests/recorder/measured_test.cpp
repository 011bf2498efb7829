// A recording's time base and its region of interest.

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

#include "tests/recorder/recording.hpp"
#include "traces/recorder/measured_log.hpp"
#include "traces/recorder/warnings.hpp"

namespace subutai::test {
namespace {

using recorder::Counting;
using recorder::Entry;
using recorder::Tag;
using testing::HasSubstr;
using traces::TimeUnit;

/// Whether the kernel counts instructions on one kind of core, and lets a thread read its count.
bool host_counts_instructions() {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_HARDWARE;
  event.config = PERF_COUNT_HW_INSTRUCTIONS;
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  const long file = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
  if (file < 0) return false;
  close(static_cast<int>(file));
  int may_read = 0;
  std::ifstream("/sys/bus/event_source/devices/cpu/rdpmc") >> may_read;
  return may_read != 0;
}

using Measured = Recording;

TEST_F(Measured, InstructionsAreCountedWhereTheKernelOffersIt) {
  if (!host_counts_instructions()) GTEST_SKIP() << "this host has no instruction counter";
  expect_trace_from("subutai-vp record -o t.trace -- region counted");
  EXPECT_EQ(trace.time_base.value_or(traces::TimeBase{}).unit, TimeUnit::HostInstructions);
  EXPECT_THAT(traces::summarize(trace).compute_cycles,
              testing::AllOf(testing::Ge(3 * 10'000'000), testing::Le(10 * 10'000'000)));
}

TEST_F(Measured, WithoutACounterTheHeaderSaysThatComputeIsCpuTime) {
  expect_trace_from(fmt::format("subutai-vp record -o t.trace {} -- region counted",
                                host_counts_instructions() ? "--cpu-time" : ""));
  EXPECT_THAT(read_file(scratch / "t.trace"), HasSubstr("\n# Time base: host nanoseconds, "));
  EXPECT_EQ(shell("subutai-vp run t.trace --set sync.backend=ideal --json -"), 0) << err;
  const double factor = number_after("\"cycles_per_unit\":", out);
  EXPECT_GT(factor, 1);
  EXPECT_NEAR(number_after("\"total_ns\":", out) / recorded_end_ns(), factor, factor / 100);
  EXPECT_THAT(out, HasSubstr("\"notes\": []"));
}

TEST_F(Measured, TheHeadersMarksAndParsecsHooksBoundTheRegion) {
  for (const char* scenario : {"region header", "region parsec"}) {
    record(scenario);
    EXPECT_EQ(count(traces::Op::Mark), 2U) << scenario;
    const double total_ns = replay_ns("ideal");
    const double region_ns = number_after("\"region_ns\":", out);
    EXPECT_GE(region_ns, 3'990'000) << scenario;
    EXPECT_GE(total_ns - region_ns, 2'990'000) << scenario;
  }
}

TEST_F(Measured, MarksThatWereNotSeenDrawAWarning) {
  EXPECT_THAT(recorder::doubt_about_marks({}, SUBUTAI_SCENARIO_DIR "/region"),
              testing::Optional(HasSubstr("includes subutai_roi.h")));
  record("region_with_hooks parsec");
  EXPECT_THAT(trace.warnings, testing::Contains(HasSubstr("PARSEC's hooks are linked into")));
}

/// The counts give 3 instructions a nanosecond. The watchdog logs 60 ns ahead of the second count,
/// 10 ns of polling precede it, and the last 50 ns are followed by no call.
const std::vector<Entry> counted_log = {
    {Tag::Adopt, 0, 0, 70, 0},
    {Tag::Instructions, 0, 100, 100, 500},
    {Tag::Lock, 0, 0, 0x100, 0},
    {Tag::Progress, 0, 60, 0, 0},
    {Tag::Instructions, 0, 50, 100, 100},
    {Tag::Unlock, 0, 0, 0x100, 0},
    {Tag::Progress, 0, 50, 0, 0},
};

recorder::LogHeader header_with(Counting counting) {
  recorder::LogHeader header{};
  header.counting = counting;
  header.threads = 2;
  header.complete = 1;
  return header;
}

std::vector<std::uint64_t> computes_in(const traces::Trace& trace) {
  std::vector<std::uint64_t> computes;
  for (const traces::Event event : trace.programs.at(0).events) {
    if (event.op() == traces::Op::Compute) computes.push_back(event.value());
  }
  return computes;
}

TEST(MeasuredLog, CountsReplaceCpuTimeAndTimeWithoutACountTakesTheMeanRate) {
  const auto translation = translate_measured(counted_log, header_with(Counting::Whole));
  EXPECT_THAT(computes_in(translation.trace), testing::ElementsAre(500, 100 + 3 * 10, 3 * 50));
  EXPECT_EQ(translation.trace.time_base, traces::calibrated_instructions);
  EXPECT_EQ(translation.unfinished.at(0), 50U);
}

TEST(MeasuredLog, OneBrokenCounterPutsTheWholeTraceInCpuTime) {
  const recorder::LogHeader header = header_with(Counting::Broken);
  const auto translation = translate_measured(counted_log, header);
  EXPECT_THAT(computes_in(translation.trace), testing::ElementsAre(100, 110, 50));
  EXPECT_EQ(translation.trace.time_base, traces::calibrated_nanoseconds);
  EXPECT_THAT(warnings_about(translation, header, {}),
              testing::ElementsAre(HasSubstr("could not keep its instruction counter")));
}

TEST(MeasuredLog, OverheadThatMayRivalTheWorkDrawsAWarningUnlessInstructionsWereCounted) {
  const auto warnings = [](Counting counting, std::uint64_t work_ms, std::uint64_t recorder_ms) {
    recorder::LogHeader header = header_with(counting);
    header.cpu_ns = work_ms * 1'000'000;
    header.recorder_cpu_ns = recorder_ms * 1'000'000;
    return warnings_about(translate_measured(counted_log, header), header, {});
  };
  EXPECT_THAT(warnings(Counting::Off, 100, 900), testing::ElementsAre(HasSubstr("900 ms")));
  EXPECT_THAT(warnings(Counting::Off, 900, 100), testing::IsEmpty());
  EXPECT_THAT(warnings(Counting::Whole, 100, 900), testing::IsEmpty());
}

}  // namespace
}  // namespace subutai::test
