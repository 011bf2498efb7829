#include "noc/mesh.hpp"

#include "noc/network_interface.hpp"
#include "noc/router.hpp"

namespace subutai::noc {

/// Calls `visit(from, its side, to, its side)` for each direction of each router-to-router link.
template <class Visit>
void Mesh::for_each_link(Visit visit) const {
  for (std::size_t tile = 0; tile < routers_.size(); ++tile) {
    const auto link = [&](Side out, std::size_t neighbour, Side in) {
      if (routers_[tile]->has(out)) visit(tile, out, neighbour, in);
    };
    link(Side::XPlus, tile + 1, Side::XMinus);
    link(Side::XMinus, tile - 1, Side::XPlus);
    link(Side::YPlus, tile + params().width, Side::YMinus);
    link(Side::YMinus, tile - params().width, Side::YPlus);
  }
}

Mesh::Mesh(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params)
    : sc_module(name),
      fabric_(wheel, params),
      routers_(params.tile_count()),
      interfaces_(params.tile_count()) {
  for (std::size_t tile = 0; tile < params.tile_count(); ++tile) {
    Router& router = routers_[tile].emplace(fmt::format("router_{}", tile).c_str(), wheel, params,
                                            static_cast<TileId>(tile));
    NetworkInterface& interface = interfaces_[tile].emplace(
        fmt::format("interface_{}", tile).c_str(), fabric_, static_cast<TileId>(tile));
    interface.bind_router(router.in(Side::Local), router.out(Side::Local));
  }
  for_each_link([&](std::size_t from, Side out, std::size_t to, Side in) {
    routers_[from]->out(out).bind(routers_[to]->in(in));
  });
  for (auto& router : routers_) router->finish_binding();
}

Mesh::~Mesh() = default;

void Mesh::attach(Client& client) {
  const std::size_t tile = index(client.node().tile);
  ensure(tile < interfaces_.size(), "a client was attached outside the mesh");
  connect(client, *interfaces_[tile], fabric_.pool);
}

MeshStats Mesh::stats() const {
  MeshStats stats = fabric_.arrivals;
  for_each_link([&](std::size_t from, Side out, std::size_t to, Side /*in*/) {
    stats.links.push_back(
        {static_cast<TileId>(from), static_cast<TileId>(to), routers_[from]->flits_sent(out)});
  });
  return stats;
}

std::size_t Mesh::backlog(TileId tile) const { return interfaces_[index(tile)]->backlog(); }

}  // namespace subutai::noc
