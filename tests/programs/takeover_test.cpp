#include "sw_stack/backends/table.hpp"
#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

Launch on_backend(std::string_view backend, std::vector<std::string> settings = {}) {
  settings.insert(settings.end(),
                  {"mesh.width=2", "mesh.height=2", "sync.backend=" + std::string(backend)});
  return {.settings = settings};
}

std::vector<std::string_view> backends_for_programs() {
  std::vector<std::string_view> names;
  for (const auto& row : subutai::guest::backend_table()) {
    if (row.traits.takes_programs()) names.push_back(row.name);
  }
  return names;
}

int calls_of(const Execution& run, const char* event) {
  return run.results.at("operations").at(event).at("count");
}

std::map<std::string, std::string> backends_by_object(const Execution& run) {
  std::map<std::string, std::string> backends;
  for (const auto& object : run.results.at("objects"))
    backends[object.at("name")] = object.at("backend");
  return backends;
}

int uses_of(const Execution& run, const char* name) {
  for (const auto& object : run.results.at("objects")) {
    if (object.at("name") == name) return object.at("uses");
  }
  return 0;
}

TEST(Takeover, CallsBehaveAsPosixSaysOnEveryBackEnd) {
  const Outcome expected = emulate({guest("posix_sync")});
  ASSERT_EQ(expected.status, 0) << expected.out;
  for (const std::string_view backend : backends_for_programs()) {
    const Execution run = simulate({guest("posix_sync"), "robust"}, on_backend(backend));
    EXPECT_EQ(run.out, expected.out) << backend << run.err;
  }
}

TEST(Takeover, CallsBehaveAsPosixSaysWithEachMechanismOfOtherChips) {
  const Outcome expected = emulate({guest("static_posix_sync")});
  for (const std::vector<std::string>& chip : std::vector<std::vector<std::string>>{
           {"core.store_buffer_entries=4", "cache.l1d.prefetch_lines=2", "cache.l1d.size_kib=1"},
           {"cache.atomics=unique_near", "cache.private_l2.size_kib=64", "os.cpu_tiles=[3,0,2]"},
           {"cache.atomics=present_near", "core.store_buffer_entries=1", "cache.l2.forwards=false"},
           {"os.kernel=free", "cache.l2.confirmation=always", "noc.tiles_per_router=2"}}) {
    for (const char* backend : {"native", "futex"}) {
      const Execution run = simulate({guest("static_posix_sync")}, on_backend(backend, chip));
      EXPECT_EQ(run.out, expected.out) << backend << chip[0] << run.err;
    }
  }
}

TEST(Takeover, AStaticProgramIsTakenOverAsADynamicOneIs) {
  const Execution run = expect_same_as_qemu({guest("static_posix_sync")}, on_backend("subutai"));
  EXPECT_EQ(calls_of(run, "barrier_wait"), 6 * 5);
  for (const char* name : {"checked", "changed", "rwlock", "semaphore", "neighbours+0x4"})
    EXPECT_TRUE(backends_by_object(run).contains(name)) << name;
  EXPECT_FALSE(backends_by_object(run).contains("_dl_load_tls_lock"));
}

TEST(Takeover, AContendedCounterIsExactAndEachCallIsCounted) {
  for (const std::string_view backend : backends_for_programs()) {
    SCOPED_TRACE(backend);
    const Execution run = simulate({guest("shared_objects"), "counter"}, on_backend(backend));
    ASSERT_EQ(run.out, "400\n") << run.err;
    const int taken_over = backend == "native" ? 0 : 1;
    EXPECT_EQ(calls_of(run, "lock"), taken_over * 400);
    EXPECT_EQ(calls_of(run, "unlock"), taken_over * 400);
    EXPECT_EQ(calls_of(run, "barrier_wait"), taken_over * 8);
    EXPECT_EQ(calls_of(run, "create"), 8);
    EXPECT_EQ(calls_of(run, "join"), 8);
    EXPECT_THAT(run.err, Not(HasSubstr("no back end can take over")));
  }
}

TEST(Takeover, ObjectsHaveTheRecordersNamesAndOverridesFindThem) {
  const Execution run =
      simulate({guest("shared_objects"), "names", guest("late_library.so")},
               on_backend("futex", {R"(sync.overrides={"pool+0x8": "mcs", "visit.mutex.1": "ticket",
                              "library_lock": "clh", "absent": "spin"})"}));
  ASSERT_EQ(run.status, 0) << run.err;
  const std::map<std::string, std::string> expected = {{"pool+0x8", "mcs"},
                                                       {"visit.mutex.1", "ticket"},
                                                       {"visit.mutex.2", "futex"},
                                                       {"library_lock", "clh"}};
  EXPECT_EQ(backends_by_object(run), expected);
  EXPECT_THAT(run.err, HasSubstr("sync.overrides names 'absent'"));
}

TEST(Takeover, ADeadlockNamesObjectsAndFunctions) {
  for (const char* backend : {"subutai", "native"}) {
    const Execution run = simulate({guest("shared_objects"), "deadlock"}, on_backend(backend));
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.err,
                AllOf(HasSubstr("in lock_one_way: thread 0"), HasSubstr("pool+0x8"),
                      HasSubstr("in lock_the_other_way: thread 1"), HasSubstr("counter_lock")));
  }
}

TEST(Takeover, ADeadlockThatADelayedHandlerCausesSaysSo) {
  EXPECT_EQ(simulate({guest("shared_objects"), "signal"}, on_backend("native")).status, 0);
  const Execution run = simulate({guest("shared_objects"), "signal"}, on_backend("subutai"));
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("Thread 1 has a signal to handle"));
}

TEST(Takeover, AWildMutexIsTheProgramsFault) {
  const Execution run = simulate({guest("shared_objects"), "wild"}, on_backend("subutai"));
  EXPECT_EQ(run.status, 5);
  EXPECT_THAT(run.err, HasSubstr("pthread_mutex_lock"));
}

TEST(Takeover, WaitingOutOfReachGetsAWarning) {
  const Execution run = simulate({guest("shared_objects"), "raw_futex"}, on_backend("subutai"));
  EXPECT_THAT(run.err, HasSubstr("100% of the program's waiting"));
}

TEST(Takeover, TheStandardLibraryOfCxx20Works) {
  const Execution run = expect_same_as_qemu({guest("standard_sync")}, on_backend("subutai"));
  EXPECT_EQ(calls_of(run, "read_lock"), 4 * 10);
  EXPECT_THAT(backends_by_object(run), Contains(testing::Key("bank::deposit.mutex")));
}

TEST(OpenMp, BarriersAndLocksAreTakenOver) {
  // Teams of 4, 4 and 2 pass ten barriers. Then two threads each make three teams of three, which
  // pass two, and they end their own. The team that uses the locks only ends.
  constexpr int barrier_waits = (4 + 4 + 2) * 10 + 2 * 3 * 3 * 2 + 2 + 4;
  const std::vector<std::pair<std::string, Launch>> runs = {
      {"openmp_teams", on_backend("subutai")},
      {"openmp_teams", on_backend("mcs", {"locks.barrier=dissemination"})},
      {"static_openmp_teams", on_backend("futex")}};
  for (auto [program, launch] : runs) {
    launch.environment = {"OMP_WAIT_POLICY=passive"};
    const Execution run = simulate({guest(program)}, launch);
    ASSERT_EQ(run.out, "40 40 40 40 40\n") << run.err;
    EXPECT_EQ(calls_of(run, "barrier_wait"), barrier_waits);
    EXPECT_GE(calls_of(run, "lock"), 5 * 40);  // A static program's start-up locks too.
    for (const char* name : {"omp.critical", "omp.critical.tally", "omp.atomic"})
      EXPECT_EQ(uses_of(run, name), 40) << name;
  }
}

TEST(OpenMp, ThreadsAtABarrierStillRunTasks) {
  for (const char* program : {"openmp_tasks", "static_openmp_tasks"}) {
    Launch launch = on_backend("subutai", {"limits.simulated_ms=100"});
    launch.environment = {"OMP_WAIT_POLICY=passive"};
    const Execution run = simulate({guest(program)}, launch);
    ASSERT_EQ(run.out, "40 40 40 40 40\n2\n") << run.err;
    EXPECT_EQ(calls_of(run, "barrier_wait"), 0);
    EXPECT_EQ(uses_of(run, "omp.critical"), 40);
    EXPECT_THAT(run.err, HasSubstr("OpenMP tasks"));
  }
}

TEST(OpenMp, ATaskOfALibraryThatIsLoadedDuringABarrierEndsBeforeIt) {
  Launch launch = on_backend("subutai", {"limits.simulated_ms=100"});
  launch.environment = {"OMP_WAIT_POLICY=passive"};
  const Execution run = simulate({guest("openmp_teams"), guest("late_library.so")}, launch);
  ASSERT_EQ(run.out, "40 40 40 40 40\n") << run.err;
  EXPECT_EQ(calls_of(run, "barrier_wait"), 4);
}

}  // namespace
}  // namespace subutai::test
