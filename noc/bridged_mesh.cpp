#include "noc/bridged_mesh.hpp"

#include <fmt/core.h>

#include "sim/clock.hpp"

namespace subutai::noc {

namespace {

/// The first edge of one clock that is not before `cycle` of another.
Cycles next_edge(Cycles cycle, std::uint32_t from_mhz, std::uint32_t to_mhz) {
  return static_cast<Cycles>((Wide{cycle} * to_mhz + from_mhz - 1) / from_mhz);
}

/// A mesh with a tile for each router. Packets between a router's tiles cross it.
MeshParams of_routers(MeshParams params) {
  params.width /= std::exchange(params.tiles_per_router, 1);
  params.clients_mhz = params.mhz;
  params.routes_within_tile = true;
  return params;
}

/// The body of a packet between two bridges.
struct Envelope {
  Transaction* contents;
};

}  // namespace

class BridgedMesh::Interface final : public Terminal, public PacketTarget<Interface> {
 public:
  Interface(const sc_core::sc_module_name& name, BridgedMesh& mesh, TileId tile)
      : Terminal(name, mesh.fabric_, tile), mesh_(mesh) {
    listen_with(*this);
  }

  tlm::tlm_sync_enum accept(Transaction& transaction) {
    if (admit(transaction)) mesh_.carry(transaction);
    return tlm::TLM_COMPLETED;
  }

 private:
  BridgedMesh& mesh_;
};

class BridgedMesh::Bridge final : public Client {
 public:
  Bridge(const sc_core::sc_module_name& name, BridgedMesh& mesh, TileId router)
      : Client(name, {router, Endpoint::Core}), mesh_(mesh) {}

  void receive(const Packet& carrier) override {
    const Fabric& fabric = mesh_.fabric_;
    Transaction& transaction = *carrier.body<Envelope>().contents;
    Packet& packet = transaction.flight.packet;
    packet.injected = next_edge(carrier.injected, fabric.params.mhz, fabric.params.clients_mhz);
    mesh_.interfaces_[index(packet.destination.tile)]->deliver_at(transaction, fabric.wheel.now());
  }

 private:
  BridgedMesh& mesh_;
};

BridgedMesh::BridgedMesh(const sc_core::sc_module_name& name, Wheel& wheel,
                         const MeshParams& params)
    : sc_module(name),
      fabric_(wheel, params),
      routers_(make_network("routers", mesh_wheel_, of_routers(params))) {
  for (std::uint32_t number = 0; number < params.tile_count(); ++number) {
    const auto tile = static_cast<TileId>(number);
    interfaces_.push_back(
        std::make_unique<Interface>(fmt::format("interface_{}", number).c_str(), *this, tile));
    if (number % params.tiles_per_router != 0) continue;
    routers_->attach(*bridges_.emplace_back(std::make_unique<Bridge>(
        fmt::format("bridge_{}", number).c_str(), *this, router_of(tile))));
  }
}

BridgedMesh::~BridgedMesh() = default;

void BridgedMesh::attach(Client& client) {
  const std::size_t tile = index(client.node().tile);
  ensure(tile < interfaces_.size(), "a client was attached outside the mesh");
  connect(client, *interfaces_[tile], fabric_.pool);
}

void BridgedMesh::carry(Transaction& transaction) {
  const MeshParams& params = fabric_.params;
  const Packet& packet = transaction.flight.packet;
  transaction.flight.hops =
      static_cast<std::uint8_t>(params.hops(packet.source.tile, packet.destination.tile));
  catch_up();
  bridges_[index(router_of(packet.source.tile))]->send(
      {router_of(packet.destination.tile), Endpoint::Core}, packet.traffic_class, packet.bits,
      Envelope{&transaction},
      next_edge(packet.created, params.clients_mhz, params.mhz) - mesh_wheel_.now());
  await_next_event();
}

// Brings the mesh to its last edge that is not after the clients' time.
void BridgedMesh::catch_up() {
  const MeshParams& params = fabric_.params;
  const Cycles edge = Clock{params.mhz}.from_cycles_of({params.clients_mhz}, fabric_.wheel.now());
  mesh_wheel_.run(edge);
  mesh_wheel_.advance_to(edge);
}

void BridgedMesh::await_next_event() {
  const Cycles next = mesh_wheel_.next_due();
  if (next == never) return fabric_.wheel.cancel(mesh_event_);
  const Cycles due = next_edge(next, fabric_.params.mhz, fabric_.params.clients_mhz);
  if (due != mesh_event_.due()) fabric_.wheel.schedule_at(mesh_event_, due);
}

void BridgedMesh::follow_mesh() {
  catch_up();
  await_next_event();
}

// A link is named by the first tiles of its two routers.
MeshStats BridgedMesh::stats() const {
  MeshStats stats = routers_->stats();
  stats.classes = fabric_.arrivals.classes;
  for (LinkStats& link : stats.links) {
    for (TileId* end : {&link.from, &link.to})
      *end = static_cast<TileId>(index(*end) * fabric_.params.tiles_per_router);
  }
  return stats;
}

std::size_t BridgedMesh::backlog(TileId tile) const { return routers_->backlog(router_of(tile)); }

}  // namespace subutai::noc
