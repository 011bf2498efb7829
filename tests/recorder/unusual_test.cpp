// The recorder does not change whether a program works, and says so when it drops work or calls.

#include <sched.h>

#include "tests/recorder/recording.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using traces::Op;

class UnusualProgram : public Recording {
 protected:
  double work_ms(std::size_t thread) const {
    std::uint64_t cycles = 0;
    for (const traces::Event event : trace.programs[trace.threads.at(thread).program].events) {
      if (event.op() == Op::Compute) cycles += event.value();
    }
    return static_cast<double>(cycles) / 1e6;
  }

  /// The programs work until their CPU clock has advanced so far, so a busy host adds little.
  static auto about_ms(double work) {
    return testing::AllOf(testing::Gt(work - 1.5), testing::Lt(work * 1.9));
  }

  std::string header() const { return read_file(scratch / "t.trace").substr(0, 4096); }

  void record_plugin(const std::string& how, const std::string& file) {
    expect_trace_from(
        fmt::format("timeout 20 subutai-vp record -o t.trace -- plugin_host {} '{}'", how, file));
  }
};

TEST_F(UnusualProgram, WorkersThatNeverEndKeepTheirWork) {
  for (const char* options : {"", "--native"}) {
    record("unusual idle_workers", 0, options);
    for (std::size_t thread = 0; thread < 4; ++thread) EXPECT_THAT(work_ms(thread), about_ms(20));
    EXPECT_THAT(header(), HasSubstr("Warning: threads 1, 2, 3 had not ended"));
    EXPECT_THAT(header(), Not(HasSubstr("cut short")));
    expect_replays();
  }
}

TEST_F(UnusualProgram, AnEndWithoutExitKeepsTheWorkAndSaysThatItMayBeCutShort) {
  record("unusual idle_workers_at_quick_exit");
  for (std::size_t thread = 0; thread < 4; ++thread) EXPECT_THAT(work_ms(thread), about_ms(20));
  EXPECT_THAT(header(), HasSubstr("Warning: the trace may be cut short"));
}

TEST_F(UnusualProgram, ACrashBehindAWrapperScriptIsNotTakenForACleanEnd) {
  record("sh -c 'awkward killed; true'");
  EXPECT_THAT(header(), HasSubstr("Warning: the trace may be cut short"));
}

TEST_F(UnusualProgram, TheWorkBeforeAWaitThatNeverEndsIsKept) {
  record("unusual waiting_worker");
  EXPECT_THAT(work_ms(1), about_ms(20));
}

TEST_F(UnusualProgram, AThreadOfTheCLibraryKeepsItsWorkAndDrawsAWarning) {
  record("unusual timer_thread");
  EXPECT_THAT(work_ms(1), about_ms(30));
  EXPECT_THAT(err, HasSubstr("did not see thread 1 start"));
  expect_replays();
}

TEST_F(UnusualProgram, WorkThatNoThreadOfTheTraceCanHoldIsReported) {
  record("unusual silent_timer_thread");
  EXPECT_THAT(number_after("the trace lacks", err), about_ms(30)) << err;
  record("unusual busy_signal_handler");
  EXPECT_THAT(number_after("the trace lacks", err), about_ms(40)) << err;
}

TEST_F(UnusualProgram, ThreadsThatAreBoundToACpuDrawAWarning) {
  cpu_set_t cpus;
  ASSERT_EQ(sched_getaffinity(0, sizeof cpus, &cpus), 0);
  if (CPU_COUNT(&cpus) == 1) GTEST_SKIP() << "with one CPU, binding changes nothing";
  record("unusual affinity");
  EXPECT_THAT(err, HasSubstr("CPU affinity or scheduling policy of threads 1, 2, 3, 4;"));
}

TEST_F(UnusualProgram, AnOrdinaryOneDrawsNoneOfTheseWarnings) {
  record("primitives mutex");
  for (const char* text : {"cut short", "had not ended", "did not see", "affinity", "lacks"}) {
    EXPECT_THAT(err, Not(HasSubstr(text)));
  }
}

TEST_F(UnusualProgram, AnAllocatorMaySynchronizeInTheFunctionsThatItReplaces) {
  expect_trace_from("timeout 20 subutai-vp record -o t.trace -- own_allocator");
  EXPECT_EQ(count(Op::WriteLock), 2 * 3000);
  EXPECT_EQ(count(Op::SemPost), 1);
}

TEST_F(UnusualProgram, AThreadMayFillItsStack) {
  ASSERT_EQ(shell("unusual small_stack"), 0) << err;
  record("unusual small_stack");
  EXPECT_EQ(count(Op::Lock), 1);
}

TEST_F(UnusualProgram, AChildRunsTheInitializerThatItsForkInterrupted) {
  record("unusual once_fork");
  EXPECT_EQ(count(Op::Join), 1);
}

TEST_F(UnusualProgram, APluginLoadedWithDeepBindingIsRecorded) {
  for (const char* binding : {"lazy", "now"}) {
    record_plugin("deep", fmt::format("{}/lib{}_plugin.so", SUBUTAI_SCENARIO_DIR, binding));
    EXPECT_EQ(count(Op::CondSignal), 1);
    EXPECT_EQ(count(Op::CondWait), 1);
    EXPECT_THAT(err, HasSubstr("RTLD_DEEPBIND"));
  }
}

TEST_F(UnusualProgram, APluginIsFoundByTheSearchPathOfItsHost) {
  record_plugin("plain", "liblazy_plugin.so");
  EXPECT_EQ(count(Op::CondWait), 1);
}

TEST_F(UnusualProgram, APluginThatCannotBeRecordedStillWakesItsHost) {
  for (const char* how : {"deep", "namespace"}) {
    record_plugin(how, "liblazy_plugin.so");
    EXPECT_THAT(err, HasSubstr("lacks that library's calls"));
  }
}

TEST_F(UnusualProgram, GivingUpRightsAndFilesCostsNoCall) {
  record("unusual confined");
  EXPECT_EQ(count(Op::Lock), 2 * 5000);
  EXPECT_THAT(object_names(), testing::ElementsAre("lock"));
}

TEST_F(UnusualProgram, AChildWithoutRootIsRecordedFromItsStart) {
  expect_trace_from("TMPDIR=/tmp subutai-vp record -o t.trace -- unusual unprivileged_child");
  EXPECT_EQ(count(Op::Lock), 2);
  EXPECT_THAT(work_ms(0), about_ms(30));
}

TEST_F(UnusualProgram, AChildThatCannotOpenALogIsReported) {
  record("unusual confined_child");
  EXPECT_THAT(err, HasSubstr("1 of the recorded program's child processes could not open a log"));
}

TEST_F(UnusualProgram, TheRecorderTakesNoneOfItsDescriptors) {
  record("unusual lowest_descriptor");
  EXPECT_EQ(count(Op::Join), 1);
}

TEST_F(UnusualProgram, ACallThatSucceedsInSpiteOfAnInvalidTimeoutIsRecorded) {
  ASSERT_EQ(shell("unusual odd_timeout"), 0) << err;
  const std::string without_recorder = out;
  for (const char* options : {"", "--native"}) {
    record("unusual odd_timeout", 0, options);
    EXPECT_EQ(out, without_recorder);
    EXPECT_EQ(fmt::format("{} {}\n", count(Op::ReadLock), count(Op::SemWait)), without_recorder);
    EXPECT_EQ(count(Op::Lock), 3 + 1);
    EXPECT_EQ(count(Op::Join), 1);
    EXPECT_THAT(sleeps_of(0), testing::Contains(3'000'000U));
  }
}

}  // namespace
}  // namespace subutai::test
