// Guards the speed of whole runs by counting what costs host time, so a busy machine changes
// nothing. Most tests subtract a short run from a longer one, which cancels start-up and results.

#include <gtest/gtest.h>

#include <map>

#include "tests/support/counted_new.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

/// What reading and simulating a trace took.
struct Cost {
  double allocations = 0;
  double bytes = 0;
  double wheel_events = 0;
  /// The most that the packets may take: one event for each router, one to leave and one to arrive.
  double packet_events = 0;
  double trace_events = 0;
  double packets = 0;

  Cost operator-(const Cost& other) const {
    return {allocations - other.allocations,   bytes - other.bytes,
            wheel_events - other.wheel_events, packet_events - other.packet_events,
            trace_events - other.trace_events, packets - other.packets};
  }
};

Cost cost_of(const std::string& events, const Settings& settings = {}) {
  const platform::Config config = platform::load_config({}, settings);
  const std::string text = "subutai-trace 1\n" + events;
  const auto work = [&](const auto& /*progress*/) {
    allocations = allocated_bytes = 0;
    const traces::Trace trace = traces::parse_trace(text, "test.trace");
    Json results = platform::simulate(config, std::span(&trace, 1));
    results["allocations"] = allocations;
    results["bytes"] = allocated_bytes;
    return results;
  };
  const Json results = platform::run_in_child_processes({{"", work}}).front();
  const auto noc = [&](const char* key) { return results.at("noc").at(key).get<double>(); };
  return {results.at("allocations"),
          results.at("bytes"),
          results.at("host").at("wheel_events"),
          noc("packet_hops") + 3 * noc("packets") + noc("local_packets"),
          results.at("replay").at("events"),
          noc("packets") + noc("local_packets")};
}

/// 32 threads on 16 cores meet at every kind of object.
std::string every_primitive(int rounds) {
  return fmt::format(R"(
    thread 0
      barrier_init all 32
      sem_init permits 3
    thread 0-15
      repeat {0}
        lock m
        cond_wait c m until v >= 1
        unlock m
        read_lock r
        read 0x1000
        rw_unlock r
        barrier_wait all
        lock m
        add v -1
        unlock m
        barrier_wait all
      end
    thread 16-31
      repeat {0}
        sem_wait permits
        compute 3000
        sem_post permits
        write_lock r
        write 0x1000
        rw_unlock r
        lock m
        add v 1
        cond_broadcast c
        unlock m
        barrier_wait all
        sleep 500
        barrier_wait all
      end)",
                     rounds);
}

class EachBackend : public testing::TestWithParam<std::string> {
 protected:
  static Settings chip() { return {"sync.backend=" + GetParam(), "mesh.width=4", "mesh.height=4"}; }
  static Cost steady_cost() {
    return cost_of(every_primitive(200), chip()) - cost_of(every_primitive(100), chip());
  }
};

INSTANTIATE_TEST_SUITE_P(Cost, EachBackend, testing::Values("ideal", "subutai", "futex"),
                         [](const auto& backend) { return backend.param; });

TEST_P(EachBackend, CallsInARepeatAllocateNothing) {
  const Cost cost = steady_cost();
  ASSERT_EQ(cost.trace_events, 100 * 16 * (11 + 13));
  // A pool or a histogram may still reach a new peak.
  EXPECT_LT(cost.allocations / cost.trace_events, 0.001);
  EXPECT_LT(cost.bytes / cost.trace_events, 0.5);
}

TEST_P(EachBackend, AContendedCallTakesAFewWheelEventsBesidesThoseOfItsPackets) {
  const Cost cost = steady_cost();
  // Budgets, a little above what each back end needs. Raise one only for a reason.
  const std::map<std::string, double> budgets = {{"ideal", 1}, {"subutai", 4}, {"futex", 6.5}};
  EXPECT_LT((cost.wheel_events - cost.packet_events) / cost.trace_events, budgets.at(GetParam()));
}

TEST_P(EachBackend, WaitingLongerTakesNoMoreWheelEvents) {
  const auto waiting_for = [](std::uint64_t cycles) {
    const char* const events = R"(
      thread 0
        barrier_init all 8
        lock m
        compute {0}
        sleep {0}
        unlock m
        barrier_wait all
      thread 1-7
        compute 100000
        lock m
        unlock m
        barrier_wait all)";
    return cost_of(fmt::format(fmt::runtime(events), cycles), chip()).wheel_events;
  };
  EXPECT_EQ(waiting_for(100'000'000'000), waiting_for(1'000'000));
}

TEST(Cost, AMissOnTheFastMeshTakesOneWheelEventForEachPacketAndOneForItsCoreAndAllocatesNothing) {
  // Each thread streams through twice what its L1 holds, and all of it fits in the L2.
  const auto streaming = [](int rounds) {
    std::string events;
    for (int thread = 0; thread < 4; ++thread) {
      events +=
          fmt::format("thread {}\nrepeat {}\nwrite {} 65536\nend\n", thread, rounds, thread << 16);
    }
    return cost_of(events, {"mesh.width=2", "mesh.height=2", "noc.model=fast"});
  };
  const Cost cost = streaming(10) - streaming(5);
  const double misses = 5 * 4 * 1024;
  EXPECT_EQ(cost.packets, 4 * misses);
  EXPECT_EQ(cost.wheel_events, cost.packets + misses);
  EXPECT_LT(cost.allocations / misses, 0.001);
}

TEST(Cost, ACachedLineOfZerosTakesLessHostMemoryThanItsData) {
  const auto writing = [](int kib) {
    return cost_of(fmt::format("thread 0\nwrite 0 {}", kib << 10),
                   {"mesh.width=1", "mesh.height=1", "cache.l2.ways=1", "cache.l2.size_kib=4096"});
  };
  const double added_lines = (1 << 20) / 64.0;
  EXPECT_LT((writing(2048) - writing(1024)).bytes / added_lines, 33);
}

TEST(Cost, ComputingOrHittingTheCacheTakesOneWheelEvent) {
  const auto rounds = [](int count) {
    return cost_of(fmt::format("thread 0-63\nrepeat {}\ncompute 900\nread 64\nend", count));
  };
  EXPECT_EQ((rounds(200) - rounds(100)).wheel_events, 64 * 100 * 2);
}

TEST(Cost, AnEventLineTakesAtMostSixteenBytesAndNoAllocationOfItsOwn) {
  const auto written_out = [](int rounds) {
    std::string events;
    for (int thread = 0; thread < 4; ++thread) {
      events += fmt::format("thread {}\n", thread);
      for (int round = 0; round < rounds; ++round)
        events += "compute 9\nlock m\nread 0\nunlock m\n";
    }
    return cost_of(events);
  };
  const Cost cost = written_out(10'000) - written_out(5'000);
  EXPECT_GT(cost.bytes / cost.trace_events, 4) << "the count misses where events are kept";
  EXPECT_LE(cost.bytes / cost.trace_events, 16);
  EXPECT_LT(cost.allocations / cost.trace_events, 0.001);
}

TEST(Cost, WritingMoreMemoryThanTheCachesHoldTakesNoMoreHostMemory) {
  const auto writing = [](int mib) {
    return cost_of(fmt::format("thread 0\nwrite 0 {}", mib << 20),
                   {"mesh.width=2", "mesh.height=1"});
  };
  const double added_lines = (4 << 20) / 64.0;
  EXPECT_LT((writing(6) - writing(2)).bytes / added_lines, 1);
}

TEST(Cost, AnIdleTileTakesFarLessHostMemoryThanItsCachesHold) {
  const auto side = [](int tiles) {
    return cost_of("thread 0\ncompute 1",
                   {fmt::format("mesh.width={}", tiles), fmt::format("mesh.height={}", tiles)});
  };
  const double cache_bytes = (32 + 32 + 256) * 1024;
  EXPECT_LT((side(16) - side(8)).bytes / (256 - 64), cache_bytes / 3);
}

}  // namespace
}  // namespace subutai::test
