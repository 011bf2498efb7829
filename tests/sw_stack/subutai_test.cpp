#include <gmock/gmock.h>

#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;

constexpr const char* three_mutexes =
    "thread 0\nlock a\nlock b\nlock c\nunlock a\nunlock b\nunlock c";

Settings one_unit_of(int control_entries, int queue_entries) {
  return {"sync_unit.tiles=[9]", fmt::format("sync_unit.control_entries={}", control_entries),
          fmt::format("sync_unit.queue_entries={}", queue_entries)};
}

TEST(Subutai, AFreeLockIsTheDriverTheMeshAndTheUnit) {
  const std::string events = "thread 0\nrepeat 9\nlock m\nunlock m\ncompute 1000\nend";
  const Settings costs = {"os.costs.library_call_cycles=10", "os.costs.system_call_cycles=20"};
  constexpr int software = 1 + 10 + 20 + 3;  // The id's load, the calls and three registers.
  constexpr int packet = 3 * 14 + 3 + 4;
  const Json far = simulate(events, costs + Settings{"sync.home_tiles.m=63"});
  EXPECT_EQ(far["operations"]["lock"]["p50_ns"], software + packet + 9 + packet + 3);
  EXPECT_EQ(far["operations"]["unlock"]["max_ns"], software);
  EXPECT_EQ(thread_of(far, 0)["sync_unit_ns"], 10 * 9);  // One Allocate and nine Locks.

  const Json local = simulate(events, costs + Settings{"sync.home_tiles.m=0"});
  EXPECT_EQ(local["operations"]["lock"]["p50_ns"], software + 9 + 3);
  EXPECT_EQ(local["noc"]["sync"]["packets"], 0);
}

TEST(Subutai, TheDriverLearnsToSleepAndToSpinAgain) {
  // Thread 1 arrives late five times, and then at once.
  const std::string events =
      "thread 0\nbarrier_init b 2\nrepeat 50\nbarrier_wait b\nend\n"
      "thread 1\nrepeat 5\ncompute 100000\nbarrier_wait b\nend\nrepeat 45\nbarrier_wait b\nend";
  const Settings costs = {"os.costs.switch_cycles=100", "os.costs.interrupt_cycles=10",
                          "os.costs.wakeup_cycles=10", "os.costs.switch_overlap_cycles=0"};
  // One switch to start. After five slow replies the counter is 0, and takes two quick ones to
  // turn.
  EXPECT_EQ(thread_of(simulate(events, costs), 0)["scheduler_ns"], (1 + 5 + 2) * 100);
  EXPECT_EQ(
      thread_of(simulate(events, costs + Settings{"driver.spin_cycles=0"}), 0)["scheduler_ns"],
      (1 + 1 + 50) * 100);
}

TEST(Subutai, PlacesObjectsByPolicy) {
  const auto homes = [](const Settings& settings) {
    std::vector<int> tiles;
    for (const Json& object : Json(simulate(three_mutexes, settings)["objects"]))
      tiles.push_back(object["home_tile"]);
    return tiles;
  };
  using testing::ElementsAre;
  EXPECT_THAT(homes({}), ElementsAre(0, 1, 2));
  EXPECT_THAT(homes({"sync_unit.tiles=[40,7]"}), ElementsAre(7, 40, 7));
  EXPECT_THAT(homes({"sync.placement=first_user", "os.thread_cores.0=5"}), ElementsAre(5, 5, 5));
  EXPECT_THAT(homes({"sync.placement=fixed", "sync.fixed_tile=63", "sync_unit.control_entries=2"}),
              ElementsAre(63, 63, 0));
}

TEST(Subutai, RacingFirstUsersAllocateOnce) {
  const Json results = simulate("thread 0-63\nlock m\nunlock m\ncompute 1000");
  EXPECT_EQ(sum_over_units(results, "requests"), 1U + 2 * 64);
  EXPECT_EQ(sum_over_units(results, "peak_control_entries"), 1U);
}

TEST(Subutai, AnObjectWithoutAnEntryLivesInSoftwareAndIsReported) {
  const Json results = simulate(three_mutexes, one_unit_of(2, 4));
  EXPECT_EQ(object_of(results, "c")["backend"], "futex");
  EXPECT_EQ(results["fallbacks"]["objects"], 1);
  EXPECT_NEAR(results["fallbacks"]["call_share"].get<double>(), 1.0 / 3, 1e-6);
  EXPECT_EQ(results["sync_units"][0]["peak_control_entries_wanted"], 3);
  EXPECT_THAT(results["warnings"].dump(), HasSubstr("sync_unit.control_entries"));
}

TEST(Subutai, AFallbackCanBeMadeAnError) {
  EXPECT_THAT(error_of([] {
                simulate(three_mutexes, one_unit_of(2, 4) + Settings{"sync.allow_fallback=false"});
              }),
              HasSubstr("1: 'c' fits in no sync unit"));
}

TEST(Subutai, DestroyMakesRoomButOnlyAfterTheLastUse) {
  const std::string events =
      "thread 0\nlock a\nunlock a\ndestroy a\ncompute 900000\nlock b\nunlock b\ncompute 1000\n"
      "thread 1\ncompute 50000\nlock a\nunlock a";
  const Json results = simulate(events, one_unit_of(1, 4));
  EXPECT_EQ(results["fallbacks"]["objects"], 0);
  EXPECT_EQ(sum_over_units(results, "requests"), 2U + 6 + 1);
}

TEST(Subutai, TwoBarriersNeverShareTooFewQueueEntries) {
  const std::string events =
      "thread 0-63\nbarrier_init a 64\nbarrier_init b 64\nbarrier_wait a\nbarrier_wait b";
  const Json results = simulate(events, one_unit_of(4, 122));
  EXPECT_EQ(object_of(results, "b")["fallback"], "no_queue_entries");
  EXPECT_THAT(results["warnings"].dump(), HasSubstr("sync_unit.queue_entries"));
  EXPECT_EQ(simulate(events, one_unit_of(4, 126))["fallbacks"]["objects"], 0);
}

TEST(Subutai, RefusedLocksAndWaitsGoOnInSoftware) {
  const std::string events = R"(
    thread 0
      compute 500000
      lock m
      add go 1
      cond_broadcast c
      unlock m
    thread 1-20
      lock m
      cond_wait c m until go >= 1
      unlock m)";
  const Json results = simulate(events, one_unit_of(2, 4));
  EXPECT_GT(sum_over_units(results, "refused_locks"), 0U);
  EXPECT_GT(sum_over_units(results, "refused_waits"), 0U);
  EXPECT_EQ(sum_over_units(results, "peak_queue_entries"), 4U);
  EXPECT_EQ(results["operations"]["cond_wait"]["count"], 20);
}

TEST(Subutai, AConditionLivesBesideItsMutexOrInSoftware) {
  const auto waiting_with = [](const char* second_mutex) {
    return fmt::format(
        "thread 0\nlock m\ncond_wait c m after 1:1\nunlock m\nlock {0}\ncond_wait c {0} after "
        "1:2\nunlock {0}\n"
        "thread 1\nrepeat 2\ncompute 100000\ncond_signal c\nend",
        second_mutex);
  };
  EXPECT_EQ(object_of(simulate(waiting_with("m"), {"sync.home_tiles.m=17"}), "c")["home_tile"], 17);
  EXPECT_EQ(
      object_of(simulate(waiting_with("m"), {"sync_unit.control_entries=1"}), "c")["fallback"],
      "no_control_entry");
  EXPECT_EQ(object_of(simulate(waiting_with("m"), {"sync.overrides.m=futex"}), "c")["fallback"],
            "mutex_in_software");
  EXPECT_EQ(object_of(simulate(waiting_with("n")), "c")["fallback"], "several_mutexes");
}

TEST(Subutai, SignallingAConditionThatNobodyWaitedOnSendsNothing) {
  EXPECT_EQ(sum_over_units(simulate("thread 0\ncond_signal c\ncond_broadcast c"), "requests"), 0U);
}

TEST(Subutai, AThousandThreadsMeetInOneLargeUnit) {
  const Json results = simulate("thread 0-1023\nbarrier_init b 1024\nbarrier_wait b",
                                {"mesh.width=32", "mesh.height=32", "sync_unit.queue_entries=5000",
                                 "sync.home_tiles.b=1023"});
  EXPECT_EQ(results["sync_units"][1023]["peak_queue_entries"], 1023);
}

}  // namespace
}  // namespace subutai::test
