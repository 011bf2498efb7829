#include <gmock/gmock.h>

#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

Json ideally(const std::string& events, const Settings& settings = {}) {
  return simulate(events, Settings{"sync.backend=ideal"} + settings);
}

constexpr const char* waiter = "thread 0\ncompute 150\nlock m\ncond_wait c m after 1:1\nunlock m\n";

TEST(Replay, ASignalUnderTheMutexIsPublishedWhenItIsSent) {
  const Json results = ideally(
      waiter + std::string("thread 1\ncompute 200\nlock m\ncond_signal c\ncompute 50\nunlock m"));
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 250);
  EXPECT_EQ(results["replay"]["published_at_signal"], 1);
}

TEST(Replay, ASignalAfterTheUnlockIsPublishedAtTheUnlock) {
  const Json results = ideally(
      waiter + std::string("thread 1\nlock m\ncompute 100\nunlock m\ncompute 900\ncond_signal c"));
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 150);
  EXPECT_EQ(results["replay"]["waits_skipped"], 1);
  EXPECT_EQ(results["operations"]["cond_wait"]["count"], 1);
}

TEST(Replay, ASenderThatNeverHeldTheMutexTakesItUncounted) {
  const Json results = ideally(waiter + std::string("thread 1\ncompute 400\ncond_signal c"));
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 400);
  EXPECT_EQ(results["replay"]["published_under_added_lock"], 1);
  EXPECT_EQ(results["operations"]["lock"]["count"], 1);
}

TEST(Replay, TheAddedLockDoesNotInvertTheProgramsOrder) {
  const Json results = ideally(
      "thread 0\ncompute 100\nlock m\nlock n\nunlock n\ncond_wait c m after 1:1\nunlock m\n"
      "thread 1\nlock n\ncompute 400\ncond_signal c\nunlock n");
  EXPECT_EQ(results["total_ns"], 400);
}

TEST(Replay, NoSectionThatWaitsForTheSenderOvertakesItsAddedLock) {
  // Around these times thread 2 is ahead of the sender in the mutex's queue.
  for (int delay = 9000; delay < 14'000; delay += 100) {
    const std::string events = fmt::format(
        "thread 0\nlock m\ncompute 10000\ncond_wait c m after 1:1\nunlock m\n"
        "thread 1\ncompute {}\ncond_signal c\n"
        "thread 2\ncompute 5000\nlock m\njoin 1\nunlock m",
        delay);
    EXPECT_EQ(error_of([&] { simulate(events, {"sync.backend=futex", "mesh.height=1"}); }),
              "no error")
        << delay;
  }
}

TEST(Replay, AnAdditionThatOverflowsNamesItsLine) {
  EXPECT_THAT(error_of([] { ideally("thread 0\nrepeat 9\nadd v 1152921504606846975\nend"); }),
              testing::StartsWith("2: test.trace:4: adding 1152921504606846975 to 'v'"));
}

TEST(Replay, SignalsAreCountedThroughRepeats) {
  const Json results = ideally(
      "thread 0\nlock m\ncond_wait c m after 1:7\nunlock m\n"
      "thread 1\nrepeat 10\ncompute 100\nlock m\ncond_broadcast c\nunlock m\nend");
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 700);
}

// Three threads pass three barriers made of a condition. In the recording each came last once, but
// in every round it is now the next thread that has the most to do.
std::string barrier_whose_sender_comes_early() {
  std::string events;
  for (int thread = 0; thread < 3; ++thread) {
    events += fmt::format("thread {}\n", thread);
    for (int sender = 0; sender < 3; ++sender) {
      events += fmt::format(
          "compute {}\nlock m\n{}\nunlock m\n", thread == (sender + 1) % 3 ? 1'000'000 : 10,
          thread == sender ? "cond_broadcast c" : fmt::format("cond_wait c m after {}:1", sender));
    }
  }
  return events;
}

TEST(Replay, ABarrierMadeOfAConditionOpensWhenItsLastThreadComes) {
  const Json results = ideally(barrier_whose_sender_comes_early());
  for (int thread = 0; thread < 3; ++thread)
    EXPECT_EQ(thread_of(results, thread)["total_ns"], 3'000'000);
}

TEST(Replay, AtSuchABarrierTheLastThreadBroadcastsAndTheOthersWait) {
  for (const std::string backend : {"futex", "subutai", "mcs", "cc-synch"}) {
    const Json results = simulate(barrier_whose_sender_comes_early(), {"sync.backend=" + backend});
    const Json& operations = results["operations"];
    EXPECT_EQ(operations["cond_broadcast"]["count"], 3) << backend;
    EXPECT_LT(operations["cond_broadcast"]["max_ns"], 100'000) << backend;
    EXPECT_EQ(operations["cond_wait"]["count"], 6) << backend;
    EXPECT_GT(operations["cond_wait"]["mean_ns"], 900'000) << backend;
  }
}

bool warns_of(const Json& results, const std::string& words) {
  return results["warnings"].dump().find(words) != std::string::npos;
}

// Four threads take one mutex in turn, 50 times each, and hold it for 100 cycles.
std::string turns_at_a_mutex(int cycles_between, const std::string& after_the_last = "") {
  std::string events;
  for (int thread = 0; thread < 4; ++thread) {
    events += fmt::format("thread {}\n", thread);
    for (int turn = 0; turn < 50; ++turn) {
      events += fmt::format("lock m rank {}\ncompute 100\nunlock m\ncompute {}\n",
                            4 * turn + thread, cycles_between);
    }
  }
  return events + after_the_last;
}

TEST(Replay, WarnsWhenTheMissesInContendedSectionsWouldDecideTheTime) {
  EXPECT_TRUE(warns_of(ideally(turns_at_a_mutex(1)), "one more cache miss in each section"));
  EXPECT_FALSE(warns_of(ideally(turns_at_a_mutex(10'000)), "cache miss"));
  EXPECT_FALSE(warns_of(ideally(turns_at_a_mutex(1, "compute 10000000")), "cache miss"));
}

TEST(Replay, ContentionBeforeTheRegionOfInterestDrawsNoWarning) {
  const std::string region = "compute 1000\nmark roi_begin\ncompute 1000\nmark roi_end";
  EXPECT_FALSE(warns_of(ideally(turns_at_a_mutex(1, region)), "cache miss"));
}

// A job comes every 100 cycles. In the recording thread 1 took all but the last, and 2 was idle.
std::string pool_with_one_busy_worker(int job_cycles) {
  std::string events =
      "thread 0\nrepeat 121\ncompute 100\nlock m\ncond_signal c\nunlock m\nend\n"
      "thread 2\nlock m\ncond_wait c m after 0:121\nunlock m\nthread 1\n";
  for (int job = 1; job <= 120; ++job)
    events +=
        fmt::format("lock m\ncond_wait c m after 0:{}\nunlock m\ncompute {}\n", job, job_cycles);
  return events;
}

TEST(Replay, WarnsWhenJobsWaitForTheirRecordedThreadWhileAnotherIsIdle) {
  EXPECT_TRUE(warns_of(ideally(pool_with_one_busy_worker(150)), "while others were idle"));
  EXPECT_FALSE(warns_of(ideally(pool_with_one_busy_worker(50)), "while others were idle"));
}

// Thread 0 waits first, but the first signal is for thread 1.
constexpr const char* crossed_waiters = R"(
  thread 0
    lock m
    cond_wait c m after 2:2
    unlock m
    compute 7
  thread 1
    compute 100000
    lock m
    cond_wait c m after 2:1
    unlock m
  thread 2
    repeat 2
      compute 1000000
      lock m
      cond_signal c
      unlock m
    end
  thread 3
    join 1)";

TEST(Replay, AWrongWaiterTradesPlacesWithTheRightOne) {
  for (const std::string_view backend : guest::backend_names()) {
    const Json results = simulate(crossed_waiters, {fmt::format("sync.backend={}", backend)});
    EXPECT_EQ(results["replay"]["places_traded"], 1) << backend;
    EXPECT_EQ(results["replay"]["added_calls"], 0) << backend;
    EXPECT_EQ(thread_of(results, 1)["core"], 0) << backend;
    EXPECT_EQ(thread_of(results, 1)["compute_ns"], 100'000) << backend;
    EXPECT_EQ(thread_of(results, 0)["compute_ns"], 7) << backend;
    for (const std::size_t ends_early : {1, 3})
      EXPECT_LT(thread_of(results, ends_early)["total_ns"], 1'100'000) << backend;
  }
}

TEST(Replay, APinnedWaiterPassesTheSignalOnAndDrawsAWarning) {
  for (const std::string_view backend : guest::backend_names()) {
    const Json results =
        simulate(crossed_waiters, {fmt::format("sync.backend={}", backend), "os.thread_cores.1=9"});
    EXPECT_EQ(results["replay"]["signals_passed_on"], 1) << backend;
    EXPECT_EQ(thread_of(results, 1)["core"], 9) << backend;
    EXPECT_LT(thread_of(results, 1)["total_ns"], 1'100'000) << backend;
    // A signal and a wait, beside the program's 13 calls.
    EXPECT_THAT(results["warnings"].dump(), testing::HasSubstr("the replay added 15.4%"));
  }
}

TEST(Replay, PassingOnEndsWhileTheRightWaiterWaitsForItsCore) {
  const std::string events = R"(
    thread 0-1
      lock m
      cond_wait c m after 3:3
      unlock m
    thread 2
      compute 10
      lock m
      cond_wait c m after 3:1
      unlock m
    thread 3
      compute 100
      lock m
      cond_signal c
      unlock m
      compute 100
      cond_signal c  # A spare wake-up, while thread 2 is behind thread 4.
      compute 5000000
      lock m
      cond_broadcast c
      unlock m
    thread 4
      compute 10000000)";
  const Json results = ideally(events, {"os.thread_cores.2=9", "os.thread_cores.4=9"});
  // Threads 0 and 1 pass on each of the two signals once.
  EXPECT_EQ(results["replay"]["signals_passed_on"], 4);
}

TEST(Replay, TheGuardHoldsBackASectionThatJoins) {
  const Json results = ideally(
      "thread 0\nlock m rank 1\njoin 1\nunlock m\nthread 1\ncompute 500\nlock m rank 0\nunlock m");
  EXPECT_EQ(thread_of(results, 0)["replay_stall_ns"], 500);
  EXPECT_EQ(results["replay"]["guard_stalls"], 1);
  EXPECT_EQ(results["operations"]["lock"]["max_ns"], 0);
}

TEST(Replay, TheGuardMakesASkippedWaitGiveUpItsMutex) {
  const Json results = ideally(R"(
    thread 0
      compute 10
      lock m rank 1
      cond_wait c m after 1:1 rank 3
      join 1
      unlock m
    thread 1
      lock m rank 0
      cond_signal c
      unlock m
      compute 300
      lock m rank 2
      unlock m)");
  EXPECT_EQ(thread_of(results, 0)["replay_stall_ns"], 290);
}

TEST(Replay, OtherSectionsIgnoreTheirRank) {
  const Json results =
      ideally("thread 0\nlock m rank 1\nunlock m\nthread 1\ncompute 500\nlock m rank 0\nunlock m");
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 0);
}

TEST(Replay, ScalesAndJittersComputeAlikeForEveryBackend) {
  const std::string events = "thread 0-3\nrepeat 100\ncompute 1000\nlock m\nunlock m\nend";
  EXPECT_EQ(thread_of(ideally(events, {"core.compute_scale=0.25"}), 2)["compute_ns"], 25'000);
  const auto compute = [&](const Settings& settings) {
    return thread_of(simulate(events, settings + Settings{"core.compute_jitter=0.5"}),
                     2)["compute_ns"]
        .get<double>();
  };
  EXPECT_EQ(compute({"sync.backend=futex"}), compute({"sync.backend=subutai"}));
  EXPECT_NE(compute({"seed=2"}), compute({"seed=1"}));
  EXPECT_NEAR(compute({}), 100'000, 10'000);
}

TEST(Replay, AccessesGoLineByLineThroughTheirCache) {
  const Json results = ideally("thread 0\nread 60 8\nwrite 0 128\nfetch 0x4000 192");
  EXPECT_EQ(results["caches"]["l1d"]["misses"], 2);
  EXPECT_EQ(results["caches"]["l1d"]["hits"], 2);
  EXPECT_EQ(results["caches"]["l1i"]["misses"], 3);
  EXPECT_EQ(thread_of(results, 0)["memory_ns"], results["total_ns"]);
}

TEST(Replay, CriticalSectionsCanTouchSharedLines) {
  const Json results =
      ideally("thread 0\nlock m\nunlock m\nthread 1\ncompute 9000\nlock m\nunlock m",
              {"replay.critical_section_lines=5"});
  EXPECT_EQ(results["caches"]["l1d"]["invalidations"], 5);
}

}  // namespace
}  // namespace subutai::test
