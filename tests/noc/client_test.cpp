#include <gmock/gmock.h>

#include <map>

#include "sim/random.hpp"
#include "sim/wheel_driver.hpp"
#include "tests/noc/rig.hpp"

namespace subutai::test {
namespace {

using noc::Endpoint;
using noc::Packet;
using noc::Port;
using noc::TrafficClass;
using testing::ElementsAre;
using testing::Pair;

/// Notes the cycle and the number in the body of each packet.
struct Inbox : std::vector<std::pair<Cycles, int>> {
  Listener::Handler on(const Wheel& wheel) {
    return [&](Port& /*port*/, const Packet& packet) {
      emplace_back(wheel.now(), packet.body<int>());
    };
  }
};

class EachNetwork : public testing::TestWithParam<noc::NetworkModel> {};

INSTANTIATE_TEST_SUITE_P(Client, EachNetwork,
                         testing::Values(noc::NetworkModel::Exact, noc::NetworkModel::Fast),
                         [](const auto& model) {
                           return index(model.param) == 0 ? "exact" : "fast";
                         });

TEST_P(EachNetwork, AnswersFromInsideReceiveUnderTheSystemCKernel) {
  Rig rig({.width = 3, .height = 1, .model = GetParam()});
  WheelDriver driver("driver", rig.wheel, Clock{});
  Inbox inbox;
  Port& asker = rig.add(0, Endpoint::Core, inbox.on(rig.wheel));
  const Port& doubler = rig.add(2, Endpoint::L2, [](Port& port, const Packet& packet) {
    port.send(packet.source, TrafficClass::Coherence, 18 * 32, 2 * packet.body<int>(), 10);
  });
  asker.send(doubler.node(), TrafficClass::Coherence, 3 * 32, 21, 100);
  driver.run();
  EXPECT_THAT(inbox, ElementsAre(Pair(100 + (6 + 3 + 4) + 10 + (6 + 18 + 4), 42)));
}

TEST_P(EachNetwork, APacketForItsOwnTileTakesNoTimeButArrivesAfterTheCall) {
  Rig rig({.width = 1, .height = 1, .model = GetParam()});
  Inbox inbox;
  Port& core = rig.add(0, Endpoint::Core);
  const Port& unit = rig.add(0, Endpoint::SyncUnit, inbox.on(rig.wheel));
  core.send(unit.node(), TrafficClass::Sync, 96, 1, 7);
  core.send(unit.node(), TrafficClass::Sync, 96, 2);
  EXPECT_TRUE(inbox.empty());
  rig.wheel.run();
  EXPECT_THAT(inbox, ElementsAre(Pair(0, 2), Pair(7, 1)));
  EXPECT_EQ(rig.mesh.stats().of(TrafficClass::Sync).local_packets, 2U);
  EXPECT_EQ(rig.mesh.stats().of(TrafficClass::Sync).packets, 0U);
}

TEST_P(EachNetwork, ADelayedPacketStaysAheadOfOneSentInTheCycleItIsDue) {
  Rig rig({.width = 2, .height = 1, .model = GetParam()});
  Inbox inbox;
  Port& sender = rig.add(0, Endpoint::Core);
  const Port& receiver = rig.add(1, Endpoint::Core, inbox.on(rig.wheel));
  sender.send(receiver.node(), TrafficClass::Sync, 32, 1, 5);
  rig.wheel.advance_to(5);
  sender.send(receiver.node(), TrafficClass::Sync, 32, 2);
  rig.wheel.run();
  EXPECT_THAT(inbox, ElementsAre(Pair(13, 1), Pair(14, 2)));
}

TEST_P(EachNetwork, PacketsBetweenTwoTilesKeepTheirOrderInACrowdedMesh) {
  Rig rig({.width = 3, .height = 2, .buffer_flits = 4, .model = GetParam()});
  // By the two tiles: the cycle the last packet reached the interface, and its number.
  std::map<std::pair<TileId, TileId>, std::pair<Cycles, int>> latest;
  int arrived = 0;
  const auto check_order = [&](Port& port, const Packet& packet) {
    const int number = packet.body<int>();
    auto& previous = latest[{packet.source.tile, port.node().tile}];
    EXPECT_LT(previous, std::pair(packet.created, number));
    previous = {packet.created, number};
    ++arrived;
  };
  for (std::size_t tile = 0; tile < 6; ++tile) {
    rig.add(tile, Endpoint::L1Data, check_order);
    rig.add(tile, Endpoint::L2, check_order);
  }
  Random random(1);
  for (int number = 1; number <= 5000; ++number) {
    const auto sender = static_cast<int>(random.below(12));
    const noc::Node receiver = rig.clients[random.below(12)].node();
    const std::uint32_t bits = random.chance(0.5) ? 64 : 576;
    rig.clients[sender].send(receiver, TrafficClass::Coherence, bits, number, random.below(3) * 4);
    rig.wheel.run(number - 1);
    rig.wheel.advance_to(number);
  }
  rig.wheel.run();
  EXPECT_EQ(arrived, 5000);
}

TEST_P(EachNetwork, CountsEachClassAlongItsXYPath) {
  Rig rig({.width = 3, .height = 2, .model = GetParam()});
  Port& corner = rig.add(0, Endpoint::Core);
  Port& middle = rig.add(4, Endpoint::Core);
  corner.send(middle.node(), TrafficClass::Sync, 96, 0);
  middle.send(corner.node(), TrafficClass::Kernel, 320, 0);
  rig.wheel.run();

  const noc::MeshStats stats = rig.mesh.stats();
  const noc::ClassStats& sync = stats.of(TrafficClass::Sync);
  EXPECT_THAT(
      (std::array<std::uint64_t, 4>{sync.packets, sync.flits, sync.packet_hops, sync.flit_hops}),
      ElementsAre(1, 3, 2, 6));
  EXPECT_EQ(sync.latency.max(), 13U);
  EXPECT_EQ(stats.of(TrafficClass::Coherence).packets, 0U);

  std::vector<std::string> used;
  for (const auto& [from, to, flits] : stats.links) {
    if (flits == noc::FlitCounts{}) continue;
    used.push_back(fmt::format("{}>{} {}+{}", index(from), index(to),
                               flits[index(TrafficClass::Sync)],
                               flits[index(TrafficClass::Kernel)]));
  }
  EXPECT_EQ(stats.links.size(), 14U);
  EXPECT_THAT(used, ElementsAre("0>1 3+0", "1>4 3+0", "3>0 0+10", "4>3 0+10"));
}

TEST_P(EachNetwork, WiringMistakesAreReported) {
  Rig rig({.width = 2, .height = 1, .model = GetParam()});
  Port& core = rig.add(0, Endpoint::Core);
  EXPECT_THROW(rig.add(0, Endpoint::Core), Failure);
  EXPECT_THROW(rig.clients.back().send(core.node(), TrafficClass::Sync, 32, 0), Failure);
  EXPECT_THROW(rig.add(2, Endpoint::Core), Failure);
  EXPECT_THROW(core.send({TileId{2}, Endpoint::Core}, TrafficClass::Sync, 32, 0), Failure);
  core.send({TileId{1}, Endpoint::Memory}, TrafficClass::Sync, 32, 0);
  EXPECT_THROW(rig.wheel.run(), Failure);
}

}  // namespace
}  // namespace subutai::test
