// What only the fast model does. The promises of every network are in client_test.cpp.

#include <gmock/gmock.h>

#include <set>

#include "noc/background_traffic.hpp"
#include "noc/lane.hpp"
#include "sim/random.hpp"
#include "tests/noc/rig.hpp"

namespace subutai::test {
namespace {

noc::MeshParams fast(noc::MeshParams params = {}) {
  params.model = noc::NetworkModel::Fast;
  return params;
}

noc::MeshStats after_traffic(const noc::MeshParams& params, noc::Pattern pattern, double rate,
                             std::uint32_t flits) {
  Rig rig(params);
  const noc::BackgroundTraffic traffic("traffic", rig.wheel, rig.mesh, params, pattern, rate, flits,
                                       1);
  rig.wheel.run(Cycles{1500} * flits);
  return rig.mesh.stats();
}

double mean_latency(const noc::MeshStats& stats) {
  return stats.of(noc::TrafficClass::Background).latency.mean();
}

TEST(Lane, BooksAsASetOfCyclesForEachLinkWould) {
  constexpr std::uint32_t links = 5;
  noc::Lane lane(links);
  std::array<std::set<Cycles>, links> booked;
  Random random(1);
  Cycles now = 0;
  for (int packet = 0; packet < 5000; ++packet) {
    now += random.below(random.chance(0.002) ? 100'000 : 40);
    const auto first = static_cast<std::uint32_t>(random.below(links));
    const auto last = static_cast<std::uint32_t>(first + random.below(links - first + 1));
    const Cycles length = 1 + random.below(random.chance(0.1) ? 200 : 20);
    const Cycles wanted = now + random.below(random.chance(0.05) ? 20'000 : 100);

    Cycles slot = wanted;
    for (std::uint32_t link = first; link < last; ++link) {
      for (Cycles missing = length; missing > 0; ++slot)
        missing -= booked[link].insert(slot).second;
      slot -= length;
    }
    ASSERT_EQ(lane.book(first, last, wanted, length, now), slot) << "packet " << packet;
  }
}

TEST(FastMesh, PacketsThatShareALinkTakeTurns) {
  // Both want the link from tile 1 to tile 2 in cycle 5, and then go their own ways.
  const std::vector<TripTimes> times =
      simulate_on_mesh(fast({.width = 4, .height = 1}), {{0, 3, 18, 0}, {1, 2, 3, 3}});
  EXPECT_EQ(times[0].arrived, 3U * 3 + 18 + 4);
  EXPECT_EQ(times[1].arrived, 3 + (3U * 1 + 3 + 4) + 18);
}

TEST(FastMesh, ABookingForLaterLeavesTheLinkFreeUntilThen) {
  Rig rig(fast({.width = 2, .height = 1}));
  std::vector<Cycles> arrivals;
  noc::Port& sender = rig.add(0, noc::Endpoint::Memory);
  const noc::Port& receiver = rig.add(1, noc::Endpoint::L2, [&](noc::Port&, const noc::Packet&) {
    arrivals.push_back(rig.wheel.now());
  });
  for (const Cycles delay : {1U << 30, 100U, 0U}) {
    sender.send(receiver.node(), noc::TrafficClass::Coherence, 18 * 32, 0, delay);
  }
  rig.wheel.run();
  EXPECT_THAT(arrivals, testing::ElementsAre(25, 100 + 25, (1U << 30) + 25));
}

TEST(FastMesh, CountsTheSameFlitsOnEachLinkAsTheExactMesh) {
  const auto links_of = [](const noc::MeshParams& params) {
    Rig rig(params);
    for (std::size_t tile = 0; tile < params.tile_count(); ++tile) rig.add(tile, noc::Endpoint::L2);
    Random random(1);
    for (int packet = 0; packet < 1000; ++packet) {
      const noc::Node to = rig.clients[random.below(params.tile_count())].node();
      const auto kind = static_cast<noc::TrafficClass>(random.below(noc::traffic_class_count));
      const auto bits = static_cast<std::uint32_t>(random.below(600));
      rig.clients[random.below(params.tile_count())].send(to, kind, bits, 0);
    }
    rig.wheel.run();
    std::vector<std::tuple<TileId, TileId, noc::FlitCounts>> links;
    for (const auto& [from, to, flits] : rig.mesh.stats().links)
      links.emplace_back(from, to, flits);
    return links;
  };
  for (const noc::MeshParams& params : {noc::MeshParams{5, 3}, {1, 4}, {32, 1}}) {
    EXPECT_EQ(links_of(fast(params)), links_of(params));
  }
}

TEST(FastMesh, IsCloseToTheExactMeshUpToTheLoadWhereItWarns) {
  struct Load {
    noc::Pattern pattern;
    std::uint32_t flits;
    double held, beyond;
  };
  for (const auto& [pattern, flits, held, beyond] : {Load{noc::Pattern::Uniform, 3, 0.25, 0.35},
                                                     {noc::Pattern::Uniform, 18, 0.14, 0.2},
                                                     {noc::Pattern::Transpose, 18, 0.08, 0.13},
                                                     {noc::Pattern::Hotspot, 18, 0.005, 0.012}}) {
    const noc::MeshStats stats = after_traffic(fast(), pattern, held, flits);
    EXPECT_NEAR(mean_latency(stats) / mean_latency(after_traffic({}, pattern, held, flits)), 1,
                0.03);
    EXPECT_EQ(stats.warning, "");
    EXPECT_THAT(after_traffic(fast(), pattern, beyond, flits).warning,
                testing::HasSubstr("use noc.model=exact"));
  }
}

TEST(FastMesh, HoldsBackSourcesThatItCannotKeepUpWith) {
  Rig rig(fast({.width = 4, .height = 4}));
  const noc::BackgroundTraffic traffic("traffic", rig.wheel, rig.mesh, rig.params,
                                       noc::Pattern::Hotspot, 0.5, 3, 1);
  rig.wheel.run(50'000);
  // The hot tile takes one flit a cycle, of the eight that are offered.
  const noc::MeshStats stats = rig.mesh.stats();
  EXPECT_NEAR(static_cast<double>(stats.of(noc::TrafficClass::Background).flits), 50'000, 100);
  EXPECT_GT(traffic.lag(), 40'000U);
}

TEST(FastMesh, APacketCostsOneEventWhateverItsPathAndDelayAndTheLoad) {
  Rig rig(fast({.width = 4, .height = 4}));
  for (std::size_t tile = 0; tile < 16; ++tile) rig.add(tile, noc::Endpoint::L2);
  for (noc::Port& from : rig.clients) {
    for (const noc::Port& to : rig.clients) {
      for (const std::uint32_t flits : {3, 18, 200}) {
        from.send(to.node(), noc::TrafficClass::Coherence, flits * 32, 0, index(to.node().tile));
      }
    }
  }
  rig.wheel.run();
  EXPECT_EQ(rig.wheel.events_fired(), 16U * 16 * 3);
}

}  // namespace
}  // namespace subutai::test
