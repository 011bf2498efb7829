#include <gmock/gmock.h>

#include "sw_stack/backends/table.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

/// Each back end, on a core per thread and on a chip where threads are preempted inside calls.
/// The shim's ledger fails a run in which a primitive breaks its promise.
class EveryBackend : public testing::TestWithParam<std::string_view> {
 protected:
  static std::vector<Json> runs_of(const std::string& events) {
    const Settings backend = {fmt::format("sync.backend={}", GetParam())};
    return {
        simulate(events, backend),
        simulate(events, backend + Settings{"mesh.width=3", "mesh.height=1", "os.timeslot_us=1"})};
  }
};

TEST_P(EveryBackend, CriticalSectionsNeverOverlap) {
  for (const Json& results :
       runs_of("thread 0-15\nrepeat 20\nlock m\ncompute 5000\nunlock m\nend")) {
    EXPECT_GE(results["total_ns"], 16 * 20 * 5000);
    EXPECT_EQ(object_of(results, "m")["uses"], 320);
    EXPECT_GT(object_of(results, "m")["contended_uses"], 0);
  }
}

TEST_P(EveryBackend, ABarrierHoldsEveryoneUntilTheSlowestArrives) {
  const std::string events =
      "thread 0\nbarrier_init b 8\nrepeat 10\ncompute 100000\nbarrier_wait b\nend\nthread "
      "1-7\nrepeat 10\nbarrier_wait b\nend";
  for (const Json& results : runs_of(events)) {
    for (std::size_t thread = 0; thread < 8; ++thread)
      EXPECT_GE(thread_of(results, thread)["total_ns"], 1'000'000);
  }
}

TEST_P(EveryBackend, ABarrierServesMoreThreadsThanItHolds) {
  for (const Json& results : runs_of("thread 0-11\nbarrier_init b 3\nbarrier_wait b")) {
    EXPECT_EQ(results["operations"]["barrier_wait"]["count"], 12);
  }
}

TEST_P(EveryBackend, NoSignalIsLost) {
  const std::string events = R"(
    thread 0
      repeat 70
        compute 3000
        lock m
        add items 1
        unlock m
        cond_signal ready
      end
    thread 1-7
      repeat 10
        lock m
        cond_wait ready m until items >= 1
        add items -1
        unlock m
      end)";
  for (const Json& results : runs_of(events))
    EXPECT_EQ(results["operations"]["cond_wait"]["count"], 70);
}

TEST_P(EveryBackend, ReadersShareAndWritersDoNot) {
  const std::string events =
      "thread 0-7\nread_lock r\ncompute 1000000\nrw_unlock r\nthread 8-9\ncompute "
      "100000\nwrite_lock r\ncompute 1000000\nrw_unlock r";
  const Json total = runs_of(events).front()["total_ns"];
  EXPECT_GE(total, 3'000'000);
  EXPECT_LT(total, 3'100'000);
}

TEST_P(EveryBackend, AReaderGetsInAgainPastAWaitingWriter) {
  const std::string events =
      "thread 0\nread_lock r\ncompute 90000\nread_lock r\nrw_unlock r\nrw_unlock r\nthread "
      "1\ncompute 9000\nwrite_lock r\nrw_unlock r";
  for (const Json& results : runs_of(events))
    EXPECT_EQ(results["operations"]["rw_unlock"]["count"], 3);
}

TEST_P(EveryBackend, ASemaphoreAdmitsAsManyAsItHasPermits) {
  const Json total = runs_of("thread 0-5\nsem_init s 2\nsem_wait s\ncompute 1000000\nsem_post s")
                         .front()["total_ns"];
  EXPECT_GE(total, 3'000'000);
  EXPECT_LT(total, 3'100'000);
}

TEST_P(EveryBackend, WorksBesideEveryOtherOnOneCondition) {
  const std::string events = R"(
    thread 0
      compute 200000
      lock m
      add go 1
      cond_broadcast c
      unlock m
    thread 1-5
      lock m
      cond_wait c m until go >= 1
      unlock m)";
  for (const std::string_view other : guest::backend_names()) {
    const Json results = simulate(events, {fmt::format("sync.backend={}", GetParam()),
                                           fmt::format("sync.overrides.m={}", other)});
    EXPECT_EQ(object_of(results, "m")["backend"], results["undelegated"].empty() ? other : "futex");
    EXPECT_GE(thread_of(results, 5)["total_ns"], 200'000);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, EveryBackend, testing::ValuesIn(guest::backend_names()),
                         [](const auto& test) {
                           std::string name(test.param);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(Futex, AFreeLockOnOneCoreIsALibraryCallAndThreeCacheHits) {
  const Json results = simulate("thread 0\nrepeat 100\nlock m\nunlock m\nend",
                                {"sync.backend=futex", "os.costs.library_call_cycles=20"});
  EXPECT_EQ(results["operations"]["lock"]["p50_ns"], 23);
  EXPECT_EQ(results["operations"]["unlock"]["max_ns"], 23);
  EXPECT_EQ(results["caches"]["l1d"]["misses"], 1);
}

TEST(Futex, ABroadcastThatRequeuesWakesOneThread) {
  const std::string events =
      "thread 0\ncompute 9000000\nlock m\nadd go 1\ncond_broadcast c\nunlock m\n"
      "thread 1-5\nlock m\ncond_wait c m until go >= 1\nunlock m";
  constexpr int wakeup = 100'000;
  for (const auto& [kind, wakeups] : {std::pair{"wake_all", 5}, {"requeue", 1}}) {
    const Json results =
        simulate(events, {"sync.backend=futex", fmt::format("locks.broadcast={}", kind),
                          fmt::format("os.costs.wakeup_cycles={}", wakeup)});
    EXPECT_EQ(results["operations"]["cond_broadcast"]["max_ns"].get<int>() / wakeup, wakeups);
  }
}

TEST(KernelChoice, GivesEveryBackEndTheCostsThatItNames) {
  const auto run = [](const Settings& settings) {
    return simulate(
        "thread 0\nlock m\nunlock m",
        Settings{"os.backend_costs.futex.switch_cycles=70000", "sync.backend=mcs"} + settings);
  };
  const auto switch_ns = [](const Json& results) { return thread_of(results, 0)["scheduler_ns"]; };
  EXPECT_EQ(switch_ns(run({})), 1195);
  EXPECT_EQ(switch_ns(run({"os.kernel=futex"})), 70'000);
  EXPECT_EQ(switch_ns(run({"os.kernel=common", "sync.backend=futex"})), 1195);
  EXPECT_EQ(switch_ns(run({"os.kernel=free"})), 0);

  EXPECT_THAT(run({})["warnings"].dump(),
              testing::HasSubstr("a kernel for futex but none for mcs"));
  for (const char* fair : {"os.kernel=futex", "sync.backend=futex", "sync.backend=ideal"})
    EXPECT_TRUE(run({fair})["warnings"].empty()) << fair;
}

TEST(KernelChoice, AFreeKernelsFutexSendsNoPacketAndTouchesOnlyItsWord) {
  const Json results = simulate("thread 0-7\nbarrier_init b 8\nbarrier_wait b",
                                {"sync.backend=futex", "os.kernel=free"});
  EXPECT_EQ(results["noc"]["kernel"]["packets"], 0);
  EXPECT_EQ(results["caches"]["memory"]["reads"], 1);
}

TEST(CpuTiles, ThreadsTakeTheListedTilesInOrderAndNoOthers) {
  const Json results =
      simulate("thread 0-2\ncompute 100000", {"os.cpu_tiles=[9, 2]", "sync.backend=ideal"});
  EXPECT_EQ(results["tiles"][9]["core"]["busy_ns"], 200'000);
  EXPECT_EQ(results["tiles"][2]["core"]["busy_ns"], 100'000);
  EXPECT_EQ(error_of([] {
              simulate("thread 0\ncompute 1", {"os.cpu_tiles=[9]", "os.thread_cores.0=2"});
            }),
            "2: os.thread_cores.0: tile 2 is not in os.cpu_tiles");
}

TEST(Futex, TheUnlockAfterAConditionWaitEntersTheKernel) {
  // Nobody else wants the mutex by then, so only the way in which it was taken can cause that.
  const std::string events = R"(
    thread 0
      lock m
      cond_wait c m until go >= 1
      unlock m
    thread 1
      compute 900000
      lock m
      add go 1
      unlock m
      cond_signal c)";
  constexpr int system_call = 50'000;
  for (const char* mutex_on_a_futex :
       {"sync.backend=futex", "sync.placement=on_contention", "sync_unit.tiles=[]"}) {
    const Json results = simulate(
        events, {mutex_on_a_futex, fmt::format("os.costs.system_call_cycles={}", system_call)});
    EXPECT_EQ(results["operations"]["unlock"]["max_ns"].get<int>() / system_call, 1)
        << mutex_on_a_futex;
  }
}

TEST(Futex, ItsTimeFollowsTheMemorySystem) {
  const std::string events = "thread 0-15\nbarrier_init b 16\nrepeat 20\nbarrier_wait b\nend";
  const Json fast = simulate(events, {"sync.backend=futex"});
  const Json slow = simulate(events, {"sync.backend=futex", "noc.link_cycles=10"});
  EXPECT_GT(slow["total_ns"].get<double>(), 1.3 * fast["total_ns"].get<double>());
  EXPECT_EQ(fast["noc"]["sync"]["packets"], 0);
}

TEST(DefaultCosts, SoftwareWinsAFreeLockAndHardwareWinsAWideBarrier) {
  const auto speedup = [](const std::string& events) {
    return simulate(events, {"sync.backend=futex"})["total_ns"].get<double>() /
           simulate(events)["total_ns"].get<double>();
  };
  EXPECT_LT(speedup("thread 0\nrepeat 1000\nlock m\nunlock m\nend"), 1);
  EXPECT_GT(speedup("thread 0-63\nbarrier_init b 64\nrepeat 20\nbarrier_wait b\nend"), 1);
}

TEST(Costs, AnOverrideAppliesToItsBackendOnly) {
  const std::string events = "thread 0\nrepeat 9\nlock m\nunlock m\nend";
  const Settings change = {"os.backend_costs.futex.library_call_cycles=700"};
  EXPECT_EQ(
      simulate(events, change + Settings{"sync.backend=futex"})["operations"]["lock"]["p50_ns"]
              .get<int>() /
          10,
      70);
  EXPECT_EQ(simulate(events, change)["total_ns"], simulate(events)["total_ns"]);
}

}  // namespace
}  // namespace subutai::test
