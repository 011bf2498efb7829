#include <csignal>

#include "tests/recorder/recording.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using traces::Op;

struct Awkward {
  std::string name;
  std::size_t threads;
  int status = 0;
  std::string warning{};
};

std::ostream& operator<<(std::ostream& out, const Awkward& awkward) { return out << awkward.name; }

class AwkwardProgram : public Recording, public testing::WithParamInterface<Awkward> {};

TEST_P(AwkwardProgram, KeepsItsResultAndLeavesATraceThatReplays) {
  record("awkward " + GetParam().name, GetParam().status);
  EXPECT_THAT(err, HasSubstr(GetParam().warning));
  EXPECT_EQ(trace.threads.size(), GetParam().threads);
  expect_replays();
}

TEST_P(AwkwardProgram, AlsoWhenItRunsFreely) {
  record("awkward " + GetParam().name, GetParam().status, "--native");
  EXPECT_GT(replay_ns("futex"), 0);
}

INSTANTIATE_TEST_SUITE_P(
    Each, AwkwardProgram,
    testing::ValuesIn(std::vector<Awkward>{
        {"spin", 2, 0, "thread 0 spun on plain memory in spin;"},
        {"spin_yielding", 2, 0, "thread 0 spun on plain memory in spin_yielding;"},
        {"raw_futex", 2, 0, "thread 0 blocked in a raw futex"},
        {"blocking_read", 2, 0, "thread 0 blocked in I/O"},
        {"cancel", 7},
        {"early_exit", 10, 42},
        {"crash", 10, 128 + SIGSEGV, "cut short: the recorded program was ended by signal 11"},
        {"killed", 10, 128 + SIGKILL, "ended by signal 9"},
        {"detach", 2},
        {"signal_handler", 2, 0, "made in a signal handler"},
        {"jump_out_of_sleep", 3},
        {"foreign_unlock", 2, 0, "1 unlock came from a thread that did not hold"},
        {"overtaking_reader", 3, 0, "overtake a writer"},
        {"changing_teams", 7},
        {"forks", 4, 0, "2 processes had threads"},
        {"execs", 7},
        {"small_file_limit", 3, 0, "cut short: the recorder's log could not grow: File too large"},
    }),
    [](const auto& each) { return each.param.name; });

TEST_F(Recording, LongComputationIsNotTakenForASpin) {
  record("awkward long_compute");
  EXPECT_THAT(err, Not(HasSubstr("spun")));
}

TEST_F(Recording, AWaitOnAFutureLastsUntilItsValueIsSet) {
  record("standard_library future");
  EXPECT_THAT(err, HasSubstr("thread 0 blocked in a raw futex"));
  EXPECT_FALSE(sleeps_of(0).empty());
}

TEST_F(Recording, AThreadIsFollowedThroughItsKeyDestructorsAfterMainHasGone) {
  record("awkward detach");
  EXPECT_EQ(out, "last\n");
  EXPECT_EQ(count(Op::Lock), 1);
}

TEST_F(Recording, AThreadThatJumpedOutOfACallIsStillRecorded) {
  record("awkward jump_out_of_sleep");
  EXPECT_EQ(count(Op::Join), 2);
}

TEST_F(Recording, StoppingTheRecorderStopsTheProgramAndKeepsTheTrace) {
  expect_trace_from(
      "mkfifo told; subutai-vp record -o t.trace -- awkward wait_to_be_stopped >told &\n"
      "read line <told; kill -TERM $!; wait $!",
      128 + SIGTERM);
  EXPECT_EQ(trace.threads.size(), 10);
  expect_replays();
}

TEST_F(Recording, InputOutputAndExitStatusPassThrough) {
  expect_trace_from(
      "echo hello | subutai-vp record -o t.trace -- sh -c 'tr a-z A-Z; echo oops >&2; exit 7'", 7);
  EXPECT_EQ(out, "HELLO\n");
  EXPECT_THAT(err, testing::StartsWith("oops\n"));
  EXPECT_THAT(err, HasSubstr("started no thread"));
}

TEST_F(Recording, TheProgramInheritsTheSameFilesAndSignalMasks) {
  const std::string look = "sh -c 'ls /proc/self/fd; grep -E \"SigBlk|SigIgn\" /proc/self/status'";
  ASSERT_EQ(shell(look + " 7</dev/null"), 0);
  const std::string without_recorder = out;
  record(look + " 7</dev/null");
  EXPECT_EQ(out, without_recorder);
}

TEST_F(Recording, TheUsersOwnPreloadStays) {
  expect_trace_from("LD_PRELOAD=libm.so.6 subutai-vp record -o t.trace -- cat /proc/self/maps");
  EXPECT_THAT(out, HasSubstr("/libm.so"));
  EXPECT_THAT(out, Not(HasSubstr("libstdc++")));
}

TEST_F(Recording, AWrapperScriptGivesTheTraceOfTheProgramInside) {
  scratch.write("wrapper", "#!/bin/sh\nls >/dev/null\ncd /\nprimitives \"$@\"\nls >/dev/null\n");
  ASSERT_EQ(shell("chmod +x wrapper"), 0);
  record("./wrapper mutex");
  EXPECT_EQ(count(Op::Lock), 100);
}

TEST_F(Recording, AnInstalledRecorderFindsItsLibraryEvenInAPathWithSpaces) {
  expect_trace_from(fmt::format(
      "mkdir -p 'my tools/bin' 'my tools/lib/subutai-vp' logs\n"
      "cp '{0}/subutai-vp' 'my tools/bin'; cp '{0}/libsubutai-record.so' 'my "
      "tools/lib/subutai-vp'\n"
      "TMPDIR=logs 'my tools/bin/subutai-vp' record -o t.trace -- primitives mutex && rmdir logs",
      SUBUTAI_PROGRAM_DIR));
  EXPECT_EQ(count(Op::Lock), 100);
}

TEST_F(Recording, WhatCannotBeRecordedIsRefusedBeforeItRunsAndAnOldTraceStays) {
  scratch.write("t.trace", "old");
  scratch.write("notes", "text");
  scratch.write("orphan", "#!/no/such/shell\n");
  ASSERT_EQ(shell("chmod +x orphan"), 0);
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"-o t.trace -- no-such-program", "no program 'no-such-program' on the PATH"},
      {"-o t.trace -- orphan", "write ./orphan"},
      {"-o t.trace -- ./absent", "no such file"},
      {"-o t.trace -- ./notes", "not executable"},
      {"-o t.trace -- /", "is a folder"},
      {"-o t.trace -- ./orphan", "interpreter is missing"},
      {"-o t.trace -- static_primitives task_counter", "statically linked"},
      {"-o absent/t.trace -- echo ran", "cannot write absent/t.trace"},
      {"-o orphan -- ./orphan", "would overwrite the program"},
      {"-o - -- echo ran", "standard output belongs"},
      {"-- echo ran", "--output"},
  };
  for (const auto& [arguments, message] : refusals) {
    EXPECT_EQ(shell("subutai-vp record " + arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(message));
    EXPECT_EQ(out, "");
  }
  EXPECT_EQ(read_file(scratch / "t.trace"), "old");
}

}  // namespace
}  // namespace subutai::test
