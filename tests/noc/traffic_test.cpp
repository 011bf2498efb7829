#include "noc/traffic.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "noc/background_traffic.hpp"
#include "tests/noc/rig.hpp"

namespace subutai::noc {
namespace {

TEST(Traffic, ATrickleGivesTheZeroLoadLatency) {
  const MeshParams row{.width = 2, .height = 1, .buffer_flits = 2, .router_cycles = 4};
  const TrafficResult result = run_traffic(row, {Pattern::Bitcomp, 1e-7, 5, 1'000'000'000});
  constexpr double expected = 2 + 2 * 5 + 2 * 7;
  EXPECT_EQ(result.avg_packet_latency, expected);
  EXPECT_EQ(result.zero_load_latency, expected);
  EXPECT_EQ(result.p99_latency, expected);
  EXPECT_EQ(result.latency_standard_error, 0);
  EXPECT_EQ(result.avg_hops, 1);
  EXPECT_FALSE(result.saturated);
}

TEST(Traffic, ALoneSourceQueuesAsTheoryPredicts) {
  // Bernoulli arrivals at load r and a fixed service time s wait r (s - 1) / (2 (1 - r)) cycles.
  const TrafficResult result =
      run_traffic({.width = 1, .height = 1}, {Pattern::Uniform, 0.6, 5, 2'000'000});
  EXPECT_EQ(result.avg_network_latency, 9);
  EXPECT_NEAR(result.avg_packet_latency, 9 + 3, 0.1);
  EXPECT_NEAR(result.accepted_flits_per_node_cycle, 0.6, 0.005);
}

TEST(Traffic, FullLoadThatFitsIsNotSaturation) {
  const TrafficResult result =
      run_traffic({.width = 2, .height = 1}, {Pattern::Neighbor, 1, 1, 1000});
  EXPECT_EQ(result.accepted_flits_per_node_cycle, 1);
  EXPECT_EQ(result.packets, 2000U);
  EXPECT_FALSE(result.saturated);
}

TEST(Traffic, RateZeroMeasuresNothing) {
  const TrafficResult result = run_traffic({}, {.rate = 0});
  EXPECT_EQ(result.packets, 0U);
  EXPECT_EQ(result.avg_packet_latency, 0);
  EXPECT_FALSE(result.saturated);
}

TEST(Traffic, AHopelessOverloadEndsAndAccountsForEveryPacket) {
  const TrafficResult result = run_traffic({}, {Pattern::Hotspot, 1, 1, 10'000});
  EXPECT_TRUE(result.saturated);
  EXPECT_EQ(result.accepted_flits_per_node_cycle, 1.0 / 64);
  EXPECT_EQ(result.packets + result.undelivered_packets, 64U * 10'000);
  EXPECT_LT(result.cycles_simulated, 30'000U);
}

TEST(Traffic, ValuesOutOfRangeAreRefused) {
  for (const double rate : {-0.1, 1.1, std::nan("")}) {
    EXPECT_THROW(run_traffic({}, {.rate = rate}), InputError);
  }
  EXPECT_THROW(run_traffic({}, {.packet_flits = 0}), InputError);
  EXPECT_THROW(run_traffic({}, {.packet_flits = 4097}), InputError);
  EXPECT_THROW(run_traffic({}, {.cycles = 0}), InputError);
  EXPECT_THROW(run_traffic({.flit_bits = 0}, {}), InputError);
  EXPECT_THROW(run_traffic({.width = 4}, {.pattern = Pattern::Transpose}), InputError);
}

/// Notes every packet that arrives as a trip, in no particular order.
class TripLog final : public BackgroundTraffic {
 public:
  TripLog(const sc_core::sc_module_name& name, test::Rig& rig, double rate, std::uint64_t seed)
      : BackgroundTraffic(name, rig.wheel, rig.mesh, rig.params, Pattern::Uniform, rate, 4, seed),
        wheel_(rig.wheel) {}

  std::vector<std::pair<test::Trip, test::TripTimes>> trips;

 private:
  void on_arrived(const Packet& packet, Cycles created) override {
    trips.push_back({{static_cast<std::uint32_t>(packet.source.tile),
                      static_cast<std::uint32_t>(packet.destination.tile), 4, created},
                     {packet.injected, wheel_.now()}});
  }

  const Wheel& wheel_;
};

TEST(BackgroundTraffic, AnOverloadedSourceHoldsFewPacketsYetSendsAsIfItHeldAll) {
  test::Rig rig({.width = 6, .height = 2});
  TripLog log("traffic", rig, 1, 1);
  rig.wheel.run(6000);
  for (std::uint16_t tile = 0; tile < 12; ++tile) {
    EXPECT_LE(rig.mesh.backlog(TileId{tile}), BackgroundTraffic::max_backlog);
  }
  EXPECT_GT(rig.mesh.backlog(TileId{0}), BackgroundTraffic::max_backlog / 3);

  std::ranges::sort(log.trips, {}, [](const auto& entry) { return entry.first.created; });
  std::vector<test::Trip> trips;
  trips.reserve(log.trips.size());
  for (const auto& entry : log.trips) trips.push_back(entry.first);
  const auto expected = test::simulate_flit_by_flit(rig.params, trips);
  ASSERT_GT(trips.size(), 5000U);
  for (std::size_t trip = 0; trip < trips.size(); ++trip) {
    // The log lacks the packets that were still on their way at the end.
    if (expected[trip].arrived > 5000) continue;
    ASSERT_TRUE(log.trips[trip].second == expected[trip]) << "packet " << trip;
  }
}

TEST(BackgroundTraffic, APacketSentWithADelayDoesNotLiftTheBoundOnTheQueue) {
  test::Rig rig({.width = 2, .height = 2});
  Cycles latency = never;
  Port& sender = rig.add(3, Endpoint::Core);
  const Port& receiver = rig.add(0, Endpoint::Core, [&](Port&, const Packet& packet) {
    latency = rig.wheel.now() - packet.created;
  });
  const BackgroundTraffic traffic("traffic", rig.wheel, rig.mesh, rig.params, Pattern::Hotspot, 1,
                                  1, 1);
  rig.wheel.run(20'000);
  rig.wheel.advance_to(20'000);
  sender.send(receiver.node(), TrafficClass::Kernel, 32, 0, /*delay=*/100);
  rig.wheel.run(40'000);
  // The far corner gets one flit in six at the hot spot. Ahead of the packet are at most a full
  // queue and the buffers of three routers.
  EXPECT_LT(latency, 6 * (BackgroundTraffic::max_backlog + 3 * 16) + 20);
  EXPECT_NEAR(static_cast<double>(traffic.lag()), 40'000 * 5 / 6.0, 500);
}

TEST(BackgroundTraffic, TheSeedDecidesEverything) {
  const auto arrivals = [](std::uint64_t seed) {
    test::Rig rig({.width = 3, .height = 3});
    const TripLog log("traffic", rig, 0.3, seed);
    rig.wheel.run(1000);
    std::vector<Cycles> cycles;
    cycles.reserve(log.trips.size());
    for (const auto& entry : log.trips) cycles.push_back(entry.second.arrived);
    return cycles;
  };
  EXPECT_EQ(arrivals(1), arrivals(1));
  EXPECT_NE(arrivals(1), arrivals(2));
}

}  // namespace
}  // namespace subutai::noc
