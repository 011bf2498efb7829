#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "noc/network.hpp"
#include "tests/noc/flit_model.hpp"

namespace subutai::test {

/// A model that does whatever the test says with the packets it receives.
struct Listener {
  using Handler = std::function<void(noc::Port&, const noc::Packet&)>;

  Listener(noc::Port& own_port, Handler on_packet)
      : port(own_port), handler(std::move(on_packet)) {}
  void receive(const noc::Packet& packet) const { handler(port, packet); }

  noc::Port& port;
  Handler handler;
};

/// A mesh whose wheel the test turns itself. The kernel never starts, so a test may build many.
struct Rig {
  explicit Rig(const noc::MeshParams& mesh_params) : params(mesh_params) {}

  noc::Port& add(
      std::size_t tile, noc::Endpoint endpoint,
      Listener::Handler handler = [](noc::Port&, const noc::Packet&) {}) {
    mesh.attach(clients.emplace_back(fmt::format("client_{}", clients.size()).c_str(),
                                     noc::Node{static_cast<TileId>(tile), endpoint},
                                     std::move(handler)));
    return clients.back();
  }

  Wheel wheel;
  noc::MeshParams params;
  std::unique_ptr<noc::Network> network = noc::make_network("mesh", wheel, params);
  noc::Network& mesh = *network;
  std::deque<noc::Shell<Listener>> clients;
};

/// Sends `trips` over the real mesh.
inline std::vector<TripTimes> simulate_on_mesh(const noc::MeshParams& params,
                                               const std::vector<Trip>& trips) {
  Rig rig(params);
  std::vector<TripTimes> times(trips.size());
  for (std::size_t tile = 0; tile < params.tile_count(); ++tile) {
    rig.add(tile, noc::Endpoint::Synthetic, [&](noc::Port& port, const noc::Packet& packet) {
      const auto trip = packet.body<std::size_t>();
      ensure(index(port.node().tile) == trips[trip].to, "a packet reached the wrong tile");
      times[trip] = {packet.injected, rig.wheel.now()};
    });
  }
  for (std::size_t trip = 0; trip < trips.size(); ++trip) {
    const auto& [from, to, flits, created] = trips[trip];
    // Alternately before and after the mesh's own events of that cycle: neither may matter.
    if (created > rig.wheel.now()) {
      rig.wheel.run(created - trip % 2);
      rig.wheel.advance_to(created);
    }
    rig.clients[from].send({static_cast<TileId>(to), noc::Endpoint::Synthetic},
                           noc::TrafficClass::Background, flits * params.flit_bits, trip);
  }
  rig.wheel.run();
  return times;
}

}  // namespace subutai::test
