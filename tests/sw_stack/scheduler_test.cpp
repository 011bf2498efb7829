#include <gmock/gmock.h>

#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

Settings free_single_core(const char* scheduler) {
  return {"mesh.width=1", "mesh.height=1", "sync.backend=ideal",
          fmt::format("os.scheduler={}", scheduler)};
}

/// Thread 0 takes the mutex at 0.5 ms. Thread 1 wants the core all along.
std::string holder_for(int hold_us) {
  return fmt::format(
      "thread 0\ncompute 500000\nlock m\ncompute {}000\nunlock m\ncompute 100000\nthread "
      "1\ncompute 9000000",
      hold_us);
}

TEST(Fifo, RunsEachThreadUntilItBlocks) {
  // Thread 0 runs for 3 ms and sleeps. Thread 1 then keeps the core for all of its 5 ms, although
  // thread 0 wakes after the first.
  const Json results = simulate(
      "thread 0\ncompute 3000000\nsleep 1000000\ncompute 500000\nthread 1\ncompute 5000000",
      free_single_core("fifo"));
  EXPECT_EQ(thread_of(results, 1)["total_ns"], 8'000'000);
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 8'500'000);
  EXPECT_EQ(results["scheduler"]["switches"], 3);
}

TEST(Csa, KeepsAHolderOnItsCoreUntilItUnlocks) {
  // Round robin parts the section at 1 ms and gives thread 1 a slot.
  EXPECT_EQ(object_of(simulate(holder_for(800), free_single_core("rr")), "m")["hold_ns"],
            1'800'000);

  const Json results = simulate(holder_for(800), free_single_core("csa"));
  EXPECT_EQ(object_of(results, "m")["hold_ns"], 800'000);
  EXPECT_EQ(results["scheduler"]["csa"]["slots_extended"], 1);
  // Its slot is overdue, so it leaves at the unlock, at 1.3 ms, and ends after thread 1's slot.
  EXPECT_EQ(thread_of(results, 0)["total_ns"], 2'400'000);
}

TEST(Csa, LapsesAtItsLimit) {
  // Two threads: (2 - 1) x 2 x 1 ms, so at 2.5 ms. The last 0.3 ms come after thread 1's slot.
  const Json results = simulate(holder_for(2300), free_single_core("csa"));
  EXPECT_EQ(object_of(results, "m")["hold_ns"], 3'300'000);
  EXPECT_EQ(results["scheduler"]["csa"]["lapsed"], 1);
  EXPECT_EQ(simulate(holder_for(1999), free_single_core("csa"))["scheduler"]["csa"]["lapsed"], 0);
}

// Thread 1 waits for the mutex on a core that thread 2 keeps busy.
constexpr const char* waiter_on_busy_core = R"(
  thread 0
    lock m
    compute 100000
    unlock m
  thread 1
    compute 20000
    lock m
    unlock m
  thread 2
    compute 3000000
  thread 3
    compute 40000
    lock m
    unlock m)";

Json with_busy_core(const Settings& settings) {
  return simulate(waiter_on_busy_core,
                  Settings{"os.thread_cores.1=9", "os.thread_cores.2=9"} + settings);
}

TEST(Csa, AGrantFromASyncUnitPreemptsOtherWork) {
  EXPECT_GT(thread_of(with_busy_core({}), 1)["total_ns"], 1'000'000);
  const Json results = with_busy_core({"os.scheduler=csa"});
  EXPECT_LT(thread_of(results, 1)["total_ns"], 120'000);
  EXPECT_EQ(results["scheduler"]["csa"]["preemptions"], 1);
}

TEST(QueueOptimizer, PrefersTheWaiterWhoseCoreIsFree) {
  const Json plain = with_busy_core({});
  const Json optimized = with_busy_core({"sync_unit.queue_optimizer=true"});
  EXPECT_GT(thread_of(plain, 3)["total_ns"], 1'000'000);
  EXPECT_LT(thread_of(optimized, 3)["total_ns"], 120'000);
  EXPECT_EQ(optimized["scheduler"]["grants_out_of_order"], 1);
  EXPECT_EQ(optimized["noc"]["sync"]["packets"], plain["noc"]["sync"]["packets"].get<int>() + 1);
}

TEST(QueueOptimizer, PassesOverAWaiterOnlySoOften) {
  const std::string events =
      "thread 0\ncompute 20000\nlock m\nunlock m\nthread 1\ncompute 900000\nthread 2-5\nrepeat "
      "50\nlock m\ncompute 10000\nunlock m\nend";
  for (const int bound : {1, 5}) {
    const Json results = simulate(
        events, {"os.thread_cores.0=9", "os.thread_cores.1=9", "sync_unit.queue_optimizer=true",
                 fmt::format("sync_unit.max_pass_overs={}", bound)});
    EXPECT_EQ(results["scheduler"]["grants_out_of_order"], bound);
  }
}

TEST(BarrierAware, AStragglerOvertakesOtherWork) {
  // Thread 4 shares its core with thread 5, which takes no part.
  const std::string events =
      "thread 0-4\nbarrier_init b 5\nrepeat 6\ncompute 100000\nbarrier_wait b\nend\n"
      "thread 5\ncompute 20000000";
  const std::string late =
      "\nthread 0-3\nbarrier_wait b\nthread 4\ncompute 1500000\nbarrier_wait b";
  const Settings pins = {"os.thread_cores.4=9", "os.thread_cores.5=9"};
  const Json plain = simulate(events + late, pins);
  const Json aware = simulate(events + late, pins + Settings{"sync_unit.straggler_threshold=0.8"});
  EXPECT_LT(thread_of(aware, 0)["total_ns"].get<double>(),
            thread_of(plain, 0)["total_ns"].get<double>() - 900'000);
  EXPECT_GT(aware["scheduler"]["barrier_aware"]["hints"], 0);
  EXPECT_GT(aware["noc"]["sync"]["packets"], plain["noc"]["sync"]["packets"]);
  EXPECT_EQ(
      simulate(
          events,
          pins +
              Settings{"sync_unit.straggler_threshold=1"})["scheduler"]["barrier_aware"]["hints"],
      0);
}

TEST(Applications, ReportSlowdownAndUnfairness) {
  const std::vector mix = {trace_of("thread 0\ncompute 3000000"),
                           trace_of("thread 0\ncompute 1000000")};
  const auto run = [&](const char* scheduler) {
    return simulate_all(mix, free_single_core(scheduler) + Settings{"report.slowdowns=true"});
  };
  const Json in_turn = run("oat");
  EXPECT_EQ(in_turn["applications"][1]["threads"][0]["start_ns"], 3'000'000);
  EXPECT_EQ(in_turn["applications"][1]["alone_ns"], 1'000'000);
  EXPECT_EQ(in_turn["unfairness"], 4);

  const Json shared = run("rr");
  EXPECT_EQ(shared["applications"][1]["slowdown"], 2);
  EXPECT_EQ(shared["unfairness"], 1.5);
}

TEST(Applications, KeepHistogramsOnRequest) {
  const std::string events = "thread 0-1\nlock m\ncompute 100\nunlock m";
  EXPECT_TRUE(simulate(events)["applications"][0]["histograms"].is_null());
  const Json histograms = simulate(
      events, {"sync.backend=ideal", "report.histograms=true"})["applications"][0]["histograms"];
  EXPECT_EQ(histograms["critical_sections"]["buckets"].back(),
            Json::parse(R"({"below_ns": 128, "count": 2})"));
  EXPECT_EQ(histograms["mutex_queue"]["count"], 1);
  EXPECT_EQ(histograms["ready_queue"]["count"], 3);
}

}  // namespace
}  // namespace subutai::test
