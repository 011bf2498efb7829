#include "noc/terminal.hpp"

namespace subutai::noc {
namespace {

MeshParams checked(const MeshParams& params) {
  params.check();
  return params;
}

}  // namespace

Fabric::Fabric(Wheel& own_wheel, const MeshParams& mesh)
    : wheel(own_wheel), params(checked(mesh)) {}

Terminal::Terminal(const sc_core::sc_module_name& name, Fabric& fabric, TileId tile)
    : sc_module(name),
      fabric_(fabric),
      x_(static_cast<std::uint8_t>(fabric.params.x_of(tile))),
      y_(static_cast<std::uint8_t>(fabric.params.y_of(tile))) {
  to_clients_.bind(client_initiator_);
}

void Terminal::bind_client(const Client& client, TargetSocket& client_in,
                           InitiatorSocket& client_out) {
  Attached& attached = clients_.at(index(client.node().endpoint));
  ensure(attached.client == nullptr, "two clients were attached to one endpoint");
  client_out.bind(from_clients_);
  to_clients_.bind(client_in);
  attached = {&client, to_clients_[to_clients_.size() - 1]};
}

void Terminal::reject_destination() {
  ensure(false, "a packet was sent to a tile outside the mesh");
}

void Terminal::deliver(Transaction& transaction) {
  const Flight& flight = transaction.flight;
  ClassStats& stats = fabric_.arrivals.classes[index(flight.packet.traffic_class)];
  if (flight.flits == 0) {
    ++stats.local_packets;
  } else {
    ++stats.packets;
    stats.flits += flight.flits;
    stats.packet_hops += flight.hops;
    stats.flit_hops += std::uint64_t{flight.flits} * flight.hops;
    stats.latency.add(fabric_.wheel.now() - flight.packet.created);
  }
  ForwardPath* const client = clients_[index(flight.packet.destination.endpoint)].path;
  if (client == nullptr) [[unlikely]] {
    ensure(false, "a packet arrived for an endpoint that has no client");
  }
  send_packet(*client, transaction);
  fabric_.pool.put_back(transaction);
}

[[gnu::flatten]] void Transaction::deliver() { terminal->deliver(*this); }

}  // namespace subutai::noc
