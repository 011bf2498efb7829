#include <csignal>

#include "sim/random.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

/// On a small chip, with the program's own library.
Launch natively(std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), {"sync.backend=native", "mesh.width=2", "mesh.height=2"});
  return {.settings = settings};
}

void expect_linux_behaviour(std::string_view program, const std::string& name) {
  expect_same_as_qemu({guest(program), name}, natively());
}

TEST(Mappings, MemoryThatIsGivenBackReturnsAsZeros) { expect_linux_behaviour("mappings", "zeros"); }
TEST(Mappings, EachPageKeepsItsOwnProtection) { expect_linux_behaviour("mappings", "protections"); }
TEST(Mappings, AMovedMappingKeepsItsContent) { expect_linux_behaviour("mappings", "moves"); }
TEST(Mappings, OnlyASharedMappingChangesItsFile) { expect_linux_behaviour("mappings", "files"); }
TEST(Mappings, RewrittenCodeRuns) { expect_linux_behaviour("mappings", "code"); }

TEST(Mappings, AHugeReservationUsesNoMemory) {
  const Execution run =
      simulate({guest("mappings"), "reservation"}, natively({"limits.memory_mib=16"}));
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, ContainsRegex("^mprotect.*: 0\nsignal_of_store.*: 0\nmunmap.*: 0\n$"));
}

TEST(Tasks, TheFutexWakesAndMovesTheRightSleepers) { expect_linux_behaviour("tasks", "futexes"); }
TEST(Tasks, AnExitEndsThreadsThatRunOrSleep) {
  expect_linux_behaviour("tasks", "exit_under_threads");
}
TEST(Tasks, AProgramOutlivesItsMainThread) { expect_linux_behaviour("tasks", "main_exits_first"); }
TEST(Tasks, HandlersFollowMasksStacksAndContexts) { expect_linux_behaviour("tasks", "handlers"); }
TEST(Tasks, AReadIsRestartedOnlyIfTheHandlerAsks) { expect_linux_behaviour("tasks", "restarts"); }
TEST(Tasks, TimersInterruptSpinsAndSleeps) { expect_linux_behaviour("tasks", "timers"); }
TEST(Tasks, ACancelledThreadUnwindsThroughItsSignal) { expect_linux_behaviour("tasks", "cancel"); }

TEST(Tasks, EveryWakeUpEndsOneWaitAmongTimeoutsAndRequeues) {
  EXPECT_EQ(simulate({guest("static_tasks"), "futex_races"}, natively()).out, "1 1 0\n");
}

TEST(Tasks, SignalsArriveUnderAFreeKernelToo) {
  expect_same_as_qemu({guest("tasks"), "timers"}, natively({"sync.backend=ideal"}));
}

TEST(Tasks, ARobustMutexTellsOfItsOwnersDeath) {
  EXPECT_EQ(simulate({guest("tasks"), "robust"}, natively()).out, "EOWNERDEAD\n");
}

TEST(Tasks, AffinityMovesThreadsAndIsInherited) {
  EXPECT_EQ(simulate({guest("tasks"), "affinity"}, natively({"mesh.width=3"})).out, "6 6 5 5 3\n");
}

TEST(Tasks, ClocksShowSimulatedTimeWithoutASystemCall) {
  for (const char* program : {"tasks", "static_tasks"}) {
    const Execution run = simulate({guest(program), "clocks"}, natively({"clock_mhz=700"}));
    EXPECT_EQ(run.out, "5 0\n");
    EXPECT_FALSE(run.application()["program"]["system_calls"].contains("clock_gettime"));
  }
}

TEST(Tasks, EachWaitGoesToItsAccount) {
  const Execution run = simulate({guest("static_tasks"), "waits"}, natively());
  const auto& threads = run.application()["threads"];
  const auto& waiting = run.application()["program"]["waiting"];
  constexpr double ms = 1e6;
  EXPECT_NEAR(threads[0]["sleep_ns"], 2 * ms, ms / 10);
  EXPECT_NEAR(threads[0]["sync_ns"], 3 * ms, ms / 10);
  EXPECT_NEAR(threads[1]["sleep_ns"], 3 * ms, ms / 10);
  EXPECT_NEAR(threads[1]["sync_ns"], 2 * ms, ms / 10);
  EXPECT_NEAR(waiting["spin_ns"], 2 * ms, ms / 10);
  EXPECT_NEAR(waiting["futex_ns"], 3 * ms, ms / 10);
  for (const auto& thread : threads) {
    std::uint64_t sum = 0;
    for (const char* account : {"compute_ns", "memory_ns", "sync_ns", "scheduler_ns", "sleep_ns"})
      sum += thread[account].get<std::uint64_t>();
    EXPECT_EQ(sum, thread["total_ns"]);
    EXPECT_GT(thread["memory_ns"], 0);
  }
}

TEST(SystemCalls, UnsupportedOnesFailAndAreCountedAndLogged) {
  Launch launch = natively();
  launch.options = {"--strace"};
  const Execution run = simulate({guest("static_tasks"), "unsupported"}, launch);
  EXPECT_THAT(run.out, ContainsRegex("^fork.*ENOSYS\n.*ENOSYS\n.*ENOSYS\n$"));
  EXPECT_EQ(run.application()["program"]["unsupported_calls"].dump(),
            R"({"clone":1,"io_setup":1,"unknown":1})");
  EXPECT_THAT(run.err, AllOf(ContainsRegex(R"(thread 0 at [0-9]+ ns\] io_setup\(.*\) = -1 ENOSYS)"),
                             HasSubstr("exit_group(0) = ?")));
}

TEST(SystemCalls, NoArgumentsUpsetTheSimulator) {
  for (const char* seed : {"1", "2", "3"}) {
    const Execution run = simulate({guest("wild_calls"), seed}, natively());
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.out, "survived\n");
  }
}

/// Returns the sentence that describes it.
std::string fault_of(const std::string& mishap, int signal) {
  const Execution run = simulate({guest("mishaps"), mishap}, natively({"limits.memory_mib=16"}));
  EXPECT_EQ(run.status, 5) << run.err;
  EXPECT_EQ(run.application()["exit_status"], 128 + signal);
  const std::string fault = run.application()["program"]["fault"];
  EXPECT_THAT(run.err, HasSubstr(fault.substr(0, fault.find(','))));
  return fault;
}

TEST(Faults, AWildPointerNamesThreadFunctionAndAddress) {
  EXPECT_THAT(
      fault_of("wild_pointer", SIGSEGV),
      ContainsRegex("thread 1, in scribble.* wrote to 0xdead0000, where nothing is mapped"));
}

TEST(Faults, AnOverflowedStackIsCalledThat) {
  EXPECT_THAT(fault_of("main_overflow", SIGSEGV),
              ContainsRegex("thread 0, in recurse.* overflowed its stack of 8192 KiB"));
  EXPECT_THAT(fault_of("thread_overflow", SIGSEGV),
              ContainsRegex("thread 1, in recurse.* overflowed its stack"));
}

TEST(Faults, AnIllegalInstructionIsShown) {
  EXPECT_THAT(fault_of("illegal", SIGILL),
              ContainsRegex("in illegal.* illegal instruction 0xffffffff"));
}

TEST(Faults, AnAbortNamesTheFunctionThatCalledTheLibrary) {
  EXPECT_THAT(fault_of("give_up", SIGABRT), HasSubstr("called from give_up, aborted"));
}

TEST(Faults, TooMuchMemoryNamesTheSetting) {
  EXPECT_THAT(fault_of("hoard", SIGKILL),
              AllOf(HasSubstr("16 MiB"), HasSubstr("limits.memory_mib")));
}

TEST(Deadlocks, AnAlarmThatIsStillToComeIsWaitedFor) {
  EXPECT_THAT(fault_of("watchdog", SIGALRM), HasSubstr("SIGALRM"));
}

std::string deadlock_of(const std::string& mishap, std::vector<std::string> settings = {}) {
  const Execution run = simulate({guest("mishaps"), mishap}, natively(std::move(settings)));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("deadlocked"));
  return run.err;
}

TEST(Deadlocks, ARawFutexWaitNamesItsWord) {
  EXPECT_THAT(deadlock_of("futex_deadlock"),
              AllOf(HasSubstr("thread 0 waits for thread 1 to end"),
                    HasSubstr("thread 1 waits for a wake-up on the futex 'gate'")));
}

TEST(Deadlocks, ALibrarysOwnMutexNamesItsHolderAndTheCaller) {
  EXPECT_THAT(deadlock_of("mutex_deadlock"),
              ContainsRegex("lock_table.*thread 1 waits for mutex 'table_lock', held by thread 0"));
}

TEST(Deadlocks, SpinnersAreFoundEvenWhileTheyTakeTurnsOnOneCore) {
  for (const char* width : {"mesh.width=1", "mesh.width=2"})
    EXPECT_THAT(deadlock_of("spin_deadlock", {width, "mesh.height=1"}),
                ContainsRegex("spin_on_flag.* in a spin loop"));
}

/// Returns the message.
std::string refusal_of(const std::string& program, const Launch& launch = natively()) {
  const Execution run = simulate({program}, launch);
  EXPECT_EQ(run.status, 2) << run.err;
  return run.err;
}

TEST(Loader, AProgramForTheHostIsPointedToTheCrossCompilerAndTheRecorder) {
  EXPECT_THAT(refusal_of("/bin/true"),
              AllOf(HasSubstr("riscv64-linux-gnu-gcc"), HasSubstr("subutai-vp record")));
}

TEST(Loader, AScriptAndACutFileAreRefused) {
  const Scratch scratch;
  EXPECT_THAT(refusal_of(scratch.write("script", "#!/bin/sh\n")), HasSubstr("is a script"));
  EXPECT_THAT(refusal_of(scratch.write("cut", read_file(guest("mishaps")).substr(0, 3000))),
              HasSubstr("cut short at 3000 bytes"));
}

TEST(Loader, AMissingLoaderOrLibraryIsNamed) {
  const Scratch sysroot;
  const std::string loader = "lib/ld-linux-riscv64-lp64d.so.1";
  Launch launch = natively();
  launch.options = {"--sysroot", sysroot.path()};
  EXPECT_THAT(refusal_of(guest("mishaps"), launch),
              AllOf(HasSubstr(loader), HasSubstr("--sysroot")));
  create_directory(sysroot.path() / "lib");
  copy_file(std::filesystem::path(SUBUTAI_SYSROOT) / loader, sysroot.path() / loader);
  EXPECT_THAT(refusal_of(guest("mishaps"), launch),
              AllOf(HasSubstr("libc.so.6"), HasSubstr("--sysroot")));
}

TEST(Loader, ChangedHeadersAreLoadedOrRefused) {
  constexpr std::size_t header_bytes = 640;
  const std::string whole = read_file(guest("hello"));
  EXPECT_TRUE(fuzz::try_program(whole));
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string changed = whole;
    for (int n = 0; n < 3; ++n)
      changed[random.below(header_bytes)] = static_cast<char>(random.next());
    refused += fuzz::try_program(changed) ? 0 : 1;
  }
  EXPECT_GT(refused, 30);
  EXPECT_LT(refused, 270);
}

}  // namespace
}  // namespace subutai::test
