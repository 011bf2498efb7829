#include <gtest/gtest.h>

#include "tests/noc/rig.hpp"

namespace subutai::test {
namespace {

/// When each of some packets of three flits arrives, if all are sent in cycle 1.
std::vector<Cycles> arrivals_on(const noc::MeshParams& params,
                                const std::vector<std::pair<int, int>>& trips) {
  Rig rig(params);
  std::vector<Cycles> arrivals;
  for (std::size_t tile = 0; tile < params.tile_count(); ++tile) {
    rig.add(tile, noc::Endpoint::Core, [&](auto&, auto&) { arrivals.push_back(rig.wheel.now()); });
  }
  for (const auto& [from, to] : trips) {
    rig.clients[from].send({static_cast<TileId>(to), noc::Endpoint::Core}, noc::TrafficClass::Sync,
                           96, 0, 1);
  }
  rig.wheel.run();
  return arrivals;
}

// Such a packet takes 3H + 7 of the mesh's cycles.
TEST(BridgedMesh, APacketWaitsForAnEdgeOfEachClock) {
  // It enters at the mesh's edge 1, and leaves at its edge 17, which is 42.5 of the clients'.
  EXPECT_EQ(arrivals_on({.width = 4, .mhz = 1000, .clients_mhz = 2500}, {{0, 3}})[0], 43);
  // It enters at edge 3 and leaves at edge 19, which is 7.6.
  EXPECT_EQ(arrivals_on({.width = 4, .mhz = 2500, .clients_mhz = 1000}, {{0, 3}})[0], 8);
}

TEST(BridgedMesh, TheTilesOfARouterCrossItAndShareItsLinks) {
  const noc::MeshParams pairs{.width = 4, .height = 2, .tiles_per_router = 2};
  EXPECT_EQ(arrivals_on(pairs, {{1, 1}})[0], 1);
  EXPECT_EQ(arrivals_on(pairs, {{0, 1}})[0], 1 + 7);
  EXPECT_EQ(arrivals_on(pairs, {{0, 7}})[0], 1 + 3 * 2 + 7);
  EXPECT_EQ(arrivals_on(pairs, {{0, 2}, {1, 4}}), (std::vector<Cycles>{11, 11 + 3}));
}

TEST(BridgedMesh, RefusesARowThatItsRoutersDoNotDivide) {
  EXPECT_THROW(Rig({.width = 3, .tiles_per_router = 2}), InputError);
}

TEST(Mesh, MayRouteAPacketWithinItsTile) {
  EXPECT_EQ(arrivals_on({.width = 2, .routes_within_tile = true}, {{1, 1}})[0], 1 + 7);
}

}  // namespace
}  // namespace subutai::test
