#include <gtest/gtest.h>

#include "noc/background_traffic.hpp"
#include "tests/noc/rig.hpp"
#include "tests/support/counted_new.hpp"

namespace subutai::test {
namespace {

TEST(Cost, APacketCostsOneEventPerRouterAndOneToArriveWhateverItsLengthAndTheLoad) {
  for (const std::uint32_t buffer_flits : {2, 16}) {
    Rig rig({.width = 4, .height = 4, .buffer_flits = buffer_flits});
    for (std::size_t tile = 0; tile < 16; ++tile) rig.add(tile, noc::Endpoint::Synthetic);
    std::uint64_t expected = 0;
    for (noc::Port& from : rig.clients) {
      for (const noc::Port& to : rig.clients) {
        for (const std::uint32_t flits : {3, 18, 200}) {
          from.send(to.node(), noc::TrafficClass::Background, flits * 32, 0);
          expected += rig.params.hops(from.node().tile, to.node().tile) + 2;
        }
      }
    }
    rig.wheel.run();
    EXPECT_EQ(rig.wheel.events_fired(), expected);
  }
}

TEST(Cost, IdleCyclesCostNoEvents) {
  Rig rig({});
  const noc::BackgroundTraffic traffic("traffic", rig.wheel, rig.mesh, rig.params,
                                       noc::Pattern::Uniform, 3e-11, 3, 1);
  rig.wheel.run(1'000'000'000'000);
  const noc::MeshStats stats = rig.mesh.stats();
  const noc::ClassStats& sent = stats.of(noc::TrafficClass::Background);
  EXPECT_NEAR(static_cast<double>(sent.packets), 640, 100);
  EXPECT_EQ(rig.wheel.events_fired(), sent.packet_hops + 3 * sent.packets);
}

TEST(Cost, ALoadThatTheMeshHasCarriedBeforeAllocatesNothing) {
  for (const noc::MeshParams& params :
       {noc::MeshParams{.width = 4, .height = 4, .buffer_flits = 2},
        {.width = 4, .height = 4},
        {.width = 4, .height = 4, .model = noc::NetworkModel::Fast}}) {
    Rig rig(params);
    for (std::size_t tile = 0; tile < 16; ++tile) rig.add(tile, noc::Endpoint::L2);
    const auto allocations_of_all_to_all = [&] {
      const std::size_t before = allocations;
      for (noc::Port& from : rig.clients) {
        for (const noc::Port& to : rig.clients) {
          from.send(to.node(), noc::TrafficClass::Coherence, 18 * 32, 0, index(to.node().tile));
        }
      }
      rig.wheel.run();
      return allocations - before;
    };
    EXPECT_GT(allocations_of_all_to_all(), 0U);
    // The peaks depend on the cycle in which a round starts, so it takes many to meet them all.
    for (int round = 0; round < 100; ++round) allocations_of_all_to_all();
    for (int round = 0; round < 50; ++round) ASSERT_EQ(allocations_of_all_to_all(), 0U);
  }
}

}  // namespace
}  // namespace subutai::test
