#include <gtest/gtest.h>

#include "sim/random.hpp"
#include "tests/noc/rig.hpp"

namespace subutai::test {
namespace {

Cycles latency_alone(const noc::MeshParams& params, std::uint32_t from, std::uint32_t to,
                     std::uint32_t flits) {
  return simulate_on_mesh(params, {{from, to, flits, 0}}).front().arrived;
}

TEST(ZeroLoad, TheDefaultMeshTakesThreeCyclesAHopAndOneAFlit) {
  EXPECT_EQ(latency_alone({}, 0, 63, 3), 3U * 14 + 3 + 4);
  EXPECT_EQ(latency_alone({}, 9, 10, 18), 3U * 1 + 18 + 4);
  EXPECT_EQ(latency_alone({}, 27, 27, 1), 1U + 4);
  EXPECT_EQ(latency_alone({.width = 32, .height = 32}, 992, 31, 3), 3U * 62 + 3 + 4);
}

TEST(ZeroLoad, ATwoFlitBufferPassesTwoFlitsInFiveCycles) {
  EXPECT_EQ(latency_alone({.buffer_flits = 2}, 0, 2, 18), 2U + 3 * 3 + 5 * 8 + 1);
}

TEST(ZeroLoad, TheFormulaIsExactInBothModelsForAnyShapeBufferAndPipeline) {
  Random random(1);
  const auto from_one_to = [&](std::uint32_t largest) {
    return 1 + static_cast<std::uint32_t>(random.below(largest));
  };
  for (int round = 0; round < 150; ++round) {
    const std::uint32_t width = from_one_to(32);
    const noc::MeshParams params{.width = width,
                                 .height = from_one_to(std::min(32U, 64 / width)),
                                 .buffer_flits = from_one_to(20),
                                 .flit_bits = 8 * from_one_to(16),
                                 .router_cycles = from_one_to(5),
                                 .link_cycles = from_one_to(4)};
    std::vector<Trip> trips;
    for (Cycles created = 0; trips.size() < 30; created += 10'000) {
      trips.push_back({from_one_to(params.tile_count()) - 1, from_one_to(params.tile_count()) - 1,
                       from_one_to(50), created});
    }
    const std::vector<TripTimes> times = simulate_on_mesh(params, trips);
    noc::MeshParams loosely_timed = params;
    loosely_timed.model = noc::NetworkModel::Fast;
    ASSERT_EQ(simulate_on_mesh(loosely_timed, trips), times) << "round " << round;
    for (std::size_t trip = 0; trip < trips.size(); ++trip) {
      const auto& [from, to, flits, created] = trips[trip];
      const std::uint32_t hops = params.hops(static_cast<TileId>(from), static_cast<TileId>(to));
      ASSERT_EQ(times[trip].arrived - created, params.zero_load_latency(hops, flits))
          << "round " << round << ", packet " << trip;
    }
  }
}

TEST(Arbitration, AnOutputServesItsInputsInTurnWithoutABubble) {
  // The four neighbours of the middle tile each send it two packets at once.
  std::vector<Trip> trips;
  for (int round = 0; round < 2; ++round) {
    for (const std::uint32_t from : {5, 3, 7, 1}) trips.push_back({from, 4, 3, 0});
  }
  const std::vector<TripTimes> times = simulate_on_mesh({.width = 3, .height = 3}, trips);
  for (std::size_t trip = 0; trip < trips.size(); ++trip) {
    EXPECT_EQ(times[trip].arrived, 10 + 3 * trip);
  }
}

TEST(MeshParams, APacketTakesWholeFlitsAndAtLeastOne) {
  const noc::MeshParams params;
  EXPECT_EQ(params.flits_of(0), 1U);
  EXPECT_EQ(params.flits_of(96), 3U);
  EXPECT_EQ(params.flits_of(97), 4U);
}

TEST(MeshParams, AMeshThatCannotBeBuiltIsRefused) {
  EXPECT_THROW(Rig({.width = 0}), InputError);
  EXPECT_THROW(Rig({.height = 33}), InputError);
  EXPECT_THROW(Rig({.buffer_flits = 0}), InputError);
  EXPECT_THROW(Rig({.flit_bits = 0}), InputError);
  EXPECT_THROW(Rig({.router_cycles = 0}), InputError);
  EXPECT_THROW(Rig({.link_cycles = 0}), InputError);
}

}  // namespace
}  // namespace subutai::test
