#include <gmock/gmock.h>

#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

using testing::AllOf;
using testing::StartsWith;

std::string stuck(const std::string& events, const Settings& settings = {}) {
  return error_of([&] { simulate(events, settings); });
}

auto reports(const auto&... parts) {
  return AllOf(StartsWith("3: the simulated program deadlocked"), testing::HasSubstr(parts)...);
}

constexpr const char* embrace =
    "thread 0\nlock a\ncompute 90000\nlock b\nthread 1\nlock b\ncompute 90000\nlock a\n";

TEST(Deadlock, NamesWhoWaitsAndWhoHolds) {
  for (const std::string_view backend : guest::backend_names()) {
    EXPECT_THAT(stuck(embrace, {fmt::format("sync.backend={}", backend)}),
                reports("test.trace:5: thread 0 waits for mutex 'b', held by thread 1",
                        "test.trace:9: thread 1 waits for mutex 'a', held by thread 0"));
  }
}

TEST(Deadlock, IsFoundAmongRefusedThreads) {
  EXPECT_THAT(stuck(embrace + std::string("thread 2-9\ncompute 50000\nlock a"),
                    {"sync_unit.queue_entries=1"}),
              reports("threads 2-9 wait for mutex 'a', held by thread 0"));
}

TEST(Deadlock, IsFoundWhileANeoconditionRefusesItsWaiters) {
  EXPECT_THAT(stuck("thread 0-299\nlock m\ncond_wait c m until go >= 1\nunlock m",
                    {R"(sync.neoconditions=["c"])"}),
              reports("threads 0-299 wait"));
}

TEST(Deadlock, IsFoundAmongRefusedWaitersButNotWhileTheSenderQueuesForIt) {
  const std::string waiters =
      "thread 0-59\nlock m\nwrite 0 8\ncond_wait c m until go >= 1\nunlock m\n";
  const Settings refusing = {R"(sync.neoconditions=["c"])", "sync_unit.queue_entries=1",
                             "sync.overrides.m=mcs", "limits.simulated_ms=500"};
  EXPECT_THAT(stuck(waiters, refusing), reports("threads 0-59 wait for a signal"));
  EXPECT_EQ(stuck(waiters + "thread 60\nrepeat 400\nlock m\nunlock m\nend\nlock m\nadd go "
                            "1\ncond_broadcast c\nunlock m",
                  refusing),
            "no error");
}

// The traffic makes the simulator look often, and the slow cache keeps a waiter at its predicate.
TEST(Deadlock, AWaiterThatTestsItsPredicateOnAServerIsNone) {
  EXPECT_EQ(stuck("thread 0\nrepeat 200\nlock m\ncond_broadcast c\nunlock m\nend\nlock m\nadd go "
                  "1\ncond_broadcast c\nunlock m\nthread 1-4\nlock m\ncond_wait c m until go >= "
                  "1\nunlock m",
                  {"sync.backend=rcl", "noc.background.rate=0.1", "mesh.width=3", "mesh.height=3",
                   "cache.l1d.hit_cycles=100"}),
            "no error");
}

TEST(Deadlock, IsFoundUnderBackgroundTraffic) {
  EXPECT_THAT(stuck(embrace, {"noc.background.rate=0.01"}), reports("mutex 'a'"));
}

TEST(Deadlock, AForgottenSignalIsFoundUnderBackgroundTraffic) {
  const std::string events =
      "thread 0\nlock m\ncond_wait c m until v >= 1\nthread 1\ncompute 90000\nadd v 1";
  EXPECT_THAT(stuck(events, {"mesh.width=2", "mesh.height=1", "noc.background.rate=0.001"}),
              reports("a signal on condition 'c', with 'v' at 1 of 1"));
}

TEST(Deadlock, DescribesEveryKindOfWait) {
  const std::string events = R"(
    thread 0-1
      barrier_init b 3
      barrier_wait b
    thread 2
      sem_wait s
      cond_signal c
    thread 3
      lock m
      cond_wait c m after 2:1
    thread 4
      write_lock r
    thread 5
      compute 90000
      read_lock r
    thread 6
      join 0)";
  EXPECT_THAT(stuck(events),
              reports("threads 0-1 wait for barrier 'b', which 2 of 3 threads have reached",
                      "a post on semaphore 's'", "signal 1 of thread 2 on condition 'c'",
                      "rwlock 'r', held by thread 4, which has ended",
                      "thread 6 waits for thread 0 to end"));
}

TEST(Deadlock, ALongWaitIsNone) {
  const std::string events =
      "thread 0\nlock m\ncompute 400000000\nunlock m\nthread 1-9\ncompute 50000\nlock m\nunlock m";
  EXPECT_EQ(stuck(events, {"sync_unit.queue_entries=1"}), "no error");
}

TEST(TimeLimit, EndsARunThatLastsLonger) {
  const Settings limit = {"limits.simulated_ms=1", "sync.backend=ideal"};
  EXPECT_EQ(stuck("thread 0\ncompute 1000000", limit), "no error");
  EXPECT_THAT(stuck("thread 0\ncompute 1000001", limit),
              StartsWith("3: the simulated program was still running after 1 ms"));
}

TEST(TimeLimit, EndsARunWhoseClockStandsStill) {
  const Settings limit = {"limits.simulated_ms=1", "limits.events_per_cycle=1000",
                          "sync.backend=ideal"};
  EXPECT_THAT(
      stuck("thread 0\nrepeat 1000000000000\nlock m\nunlock m\nend", limit),
      AllOf(StartsWith("3: test.trace:"), testing::HasSubstr("clock stands still at 0 ns")));
  EXPECT_EQ(stuck("thread 0\nrepeat 2000\nlock m\nunlock m\ncompute 1\nend", limit), "no error");
}

}  // namespace
}  // namespace subutai::test
