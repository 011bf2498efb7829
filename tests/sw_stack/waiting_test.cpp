// Waiting costs the host nothing. The cost is counted in the wheel's events, never in seconds.

#include <gmock/gmock.h>

#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;

constexpr std::uint64_t one_second = 1'000'000'000;  // In cycles, and in nanoseconds.

// In each of these, threads 1 to {0} wait while thread 0 does {1}.
constexpr const char* wait_for_mutex =
    "thread 0\nlock m\n{1}\nunlock m\nthread 1-{0}\nsleep 100000\nlock m\nunlock m";
constexpr const char* wait_at_barrier =
    "thread 0-{0}\nbarrier_init b {2}\nlock m\nunlock m\nthread 0\n{1}\nthread 0-{0}\nbarrier_wait "
    "b";
constexpr const char* wait_for_signal =
    "thread 0\n{1}\nlock m\nadd go 1\ncond_broadcast c\nunlock m\n"
    "thread 1-{0}\nlock m\ncond_wait c m until go >= 1\nunlock m";

struct LongWait {
  const char* events;
  int waiters;
  const char* pastime;
  Settings settings;

  Json lasting(std::uint64_t cycles) const {
    return simulate(fmt::format(fmt::runtime(events), waiters,
                                fmt::format("{} {}", pastime, cycles), waiters + 1),
                    Settings{"mesh.width=3", "mesh.height=3"} + settings);
  }

  /// The events that one more second of waiting adds.
  double cost_of_a_second() const {
    return lasting(one_second + one_second / 10)["host"]["wheel_events"].get<double>() -
           lasting(one_second / 10)["host"]["wheel_events"].get<double>();
  }
};

// Anything that ran once in each time slot would add a thousand events or more.
void expect_free(const LongWait& wait) {
  EXPECT_LT(wait.cost_of_a_second(), 500)
      << fmt::format("{} waiters, {}, {}:\n{}", wait.waiters, wait.pastime,
                     fmt::join(wait.settings, " "), wait.events);
}

Settings backend_of(std::string_view name) { return {fmt::format("sync.backend={}", name)}; }

TEST(Waiting, AtABarrierOrForASignalIsFreeOnEveryBackEnd) {
  for (const std::string_view backend : guest::backend_names()) {
    for (const int waiters : {6, 20}) {
      expect_free({wait_at_barrier, waiters, "compute", backend_of(backend)});
      // An rcl client spins while its section waits, and 20 spinners share their cores.
      if (backend == "rcl" && waiters == 20) continue;
      expect_free({wait_for_signal, waiters, "compute", backend_of(backend)});
    }
  }
}

// docs/model/speed.md gives the reasons for the two exceptions.
TEST(Waiting, ForAMutexIsFreeOnEveryBackEndWithACoreForEachThread) {
  for (const std::string_view backend : guest::backend_names()) {
    const int waiters = backend == "spin" ? 1 : 6;
    expect_free({wait_for_mutex, waiters, "sleep", backend_of(backend)});
    expect_free({wait_for_mutex, waiters, "sleep",
                 backend_of(backend) + Settings{"locks.yield_while_spinning=true"}});
    if (backend != "rcl") expect_free({wait_for_mutex, waiters, "compute", backend_of(backend)});
  }
}

TEST(Waiting, ForAMutexIsFreeOnSharedCoresIfTheWaitersSleep) {
  for (const char* setting : {"sync.backend=ideal", "sync.backend=futex", "sync.backend=subutai",
                              "sync.placement=on_contention"})
    expect_free({wait_for_mutex, 20, "compute", {setting, "locks.futex_spin_cycles=5000"}});
}

TEST(Waiting, AtASpinningBarrierIsFreeWithACoreForEachThread) {
  for (const char* barrier : {"locks.barrier=central", "locks.barrier=dissemination"})
    expect_free({wait_at_barrier, 6, "compute", {"sync.backend=futex", barrier}});
}

TEST(Waiting, SpinnersThatShareACoreCostAFewEventsInEachSlot) {
  constexpr int slots_of_all_cores = 9 * 1000;
  for (const char* backend :
       {"backoff", "ticket", "clh", "mcs", "flat-combining", "cc-synch", "dsm-synch", "rcl"}) {
    EXPECT_LT((LongWait{wait_for_mutex, 17, "compute", backend_of(backend)}.cost_of_a_second()),
              20 * slots_of_all_cores)
        << backend;
  }
}

TEST(Waiting, IsFreeWhenTheQueueIsFull) {
  const Settings full = {"sync_unit.queue_entries=2"};
  expect_free({wait_for_mutex, 20, "compute", full});
  expect_free({wait_for_signal, 20, "compute", full});
  expect_free({wait_for_signal, 20, "compute", full + Settings{R"(sync.neoconditions=["c"])"}});
}

TEST(FullQueue, ALockIsRefusedOnceAtMostAndTheRunWarns) {
  const auto storm = [](int threads) {
    return simulate(fmt::format("thread 0-{}\nlock m\ncompute 5000\nunlock m", threads - 1));
  };
  const Json small = storm(512), large = storm(1024);
  EXPECT_LT(sum_over_units(large, "refused_locks"), 1024U);
  EXPECT_LT(large["host"]["wheel_events"].get<double>(),
            3 * small["host"]["wheel_events"].get<double>());
  EXPECT_THAT(large["warnings"].dump(), HasSubstr("raise sync_unit.queue_entries, which is 122"));
  EXPECT_EQ(storm(123)["warnings"].size(), 0U);
}

TEST(FullQueue, RefusedThreadsGetTheMutexInOrderThoughAnotherObjectHoldsEveryEntry) {
  std::string events = "thread 0\nbarrier_init b 5\nlock m\ncompute 1000000\nunlock m\n";
  for (int thread = 1; thread <= 8; ++thread)
    events +=
        fmt::format("thread {}\ncompute {}\nlock m\nunlock m\n", thread, 50'000 * (10 - thread));
  const Json results = simulate(events, {"sync_unit.tiles=[9]", "sync_unit.queue_entries=4"});
  EXPECT_EQ(sum_over_units(results, "refused_locks"), 8U);
  for (std::size_t thread = 1; thread < 8; ++thread)
    EXPECT_GT(thread_of(results, thread)["total_ns"], thread_of(results, thread + 1)["total_ns"]);
}

TEST(FullQueue, ThreadsThatKeepItFullDoNotStarveARefusedOne) {
  const Json results = simulate(
      "thread 0-2\nrepeat 200\nlock m\ncompute 10000\nunlock m\nend\n"
      "thread 3\ncompute 105000\nlock m\nunlock m",
      {"sync_unit.queue_entries=2"});
  // It waits for the owner and the two in the queue.
  EXPECT_GT(sum_over_units(results, "refused_locks"), 0U);
  EXPECT_LT(thread_of(results, 3)["sync_ns"], 4 * 13'000);
}

TEST(FullQueue, EachSignalWakesAWaiterWhereverItSleeps) {
  const std::string events =
      "thread 0\nrepeat 6\ncompute 200000\nlock m\nadd go 1\ncond_signal c\nunlock m\nend\n"
      "thread 1-6\nlock m\ncond_wait c m until go >= 1\nunlock m";
  for (const char* kind : {"sync.neoconditions=[]", R"(sync.neoconditions=["c"])"}) {
    const Json results = simulate(events, {"sync_unit.queue_entries=2", kind});
    EXPECT_GE(sum_over_units(results, "refused_waits"), 4U) << kind;
    EXPECT_EQ(results["operations"]["cond_wait"]["count"], 6) << kind;
  }
}

TEST(FullQueue, TheBackOffSettingsAreAcceptedAndChangeNothing) {
  const LongWait usual{wait_for_mutex, 20, "compute", {"sync_unit.queue_entries=2"}};
  LongWait changed = usual;
  changed.settings =
      usual.settings + Settings{"driver.backoff_min_cycles=7", "driver.backoff_max_cycles=7"};
  EXPECT_EQ(changed.lasting(500'000)["applications"], usual.lasting(500'000)["applications"]);
}

TEST(SkippedStamps, AWaiterIsPassedOverOnlyIfItHasLostItsCore) {
  // Thread 1 has waited longest. If thread 3 shares its core, it starts at 1 ms, wakes at 5 ms
  // and has the core from 6 to 7 ms.
  const std::string events =
      "thread 0\nlock m\ncompute 6500000\nunlock m\n"
      "thread 1\ncompute 20000\nlock m\nunlock m\nthread 2\ncompute 40000\nlock m\nunlock m\n"
      "thread 3\nsleep 4000000\ncompute 1000000";
  const Json alone = simulate(events, backend_of("mcs-tp"));
  EXPECT_LT(thread_of(alone, 1)["total_ns"], thread_of(alone, 2)["total_ns"]);
  const Json sharing = simulate(events, backend_of("mcs-tp") + Settings{"os.thread_cores.3=1"});
  EXPECT_LT(thread_of(sharing, 2)["total_ns"], 6'600'000);
  EXPECT_GT(thread_of(sharing, 1)["total_ns"], 7'000'000);
}

TEST(IdleRclServer, ItsManagerStillRescuesItFromALongSection) {
  const Json results = simulate(
      "thread 0\nsleep 50500000\nlock a\ncompute 9000000\nunlock a\n"
      "thread 1\nsleep 50600000\nlock b\nunlock b",
      backend_of("rcl"));
  // A look comes every slot, system call, interrupt, wake-up and switch. The 51st finds the server
  // alive, and the 52nd does not.
  EXPECT_NEAR(thread_of(results, 1)["total_ns"].get<double>(),
              52 * (1'000'000 + 220 + 1130 + 265 + 260), 20'000);
}

TEST(IdleRclServer, IsFreeThoughItsMailboxesOutgrowTheCacheAndTheRunWarns) {
  const LongWait wait{"thread 0-{0}\nlock m\nunlock m\n{1}\nlock m\nunlock m",
                      39,
                      "sleep",
                      {"sync.backend=rcl", "cache.l1d.size_kib=1"}};
  // Where in a pass the requests arrive changes the count a little. One pass takes 500 events.
  EXPECT_LT(wait.cost_of_a_second(), 10'000);
  EXPECT_THAT(wait.lasting(one_second)["warnings"].dump(), HasSubstr("raise cache.l1d.size_kib"));
  LongWait roomy = wait;
  roomy.settings = backend_of("rcl");
  EXPECT_EQ(roomy.lasting(one_second)["warnings"].size(), 0U);
}

}  // namespace
}  // namespace subutai::test
