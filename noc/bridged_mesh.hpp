#pragma once

#include <memory>
#include <vector>

#include "noc/network.hpp"
#include "noc/terminal.hpp"

namespace subutai::noc {

/// A mesh that has a clock of its own, or fewer routers than the chip has tiles. It is an ordinary
/// network on a second wheel, with a bridge on each router. The tiles of a router share its links.
///
/// A packet enters at the mesh's next clock edge, and arrives at the clients' next.
class BridgedMesh : public sc_core::sc_module, public Network {
 public:
  /// Throws InputError if `params` are out of range.
  BridgedMesh(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params);
  ~BridgedMesh() override;

  void attach(Client& client) override;
  MeshStats stats() const override;
  std::size_t backlog(TileId tile) const override;

 private:
  class Bridge;
  class Interface;

  TileId router_of(TileId tile) const {
    return static_cast<TileId>(index(tile) / fabric_.params.tiles_per_router);
  }
  void carry(Transaction& transaction);
  void catch_up();
  void await_next_event();
  void follow_mesh();

  Fabric fabric_;
  Wheel mesh_wheel_;
  std::unique_ptr<Network> routers_;
  std::vector<std::unique_ptr<Bridge>> bridges_;        // By router.
  std::vector<std::unique_ptr<Interface>> interfaces_;  // By tile.
  Event mesh_event_ = Event::calling<&BridgedMesh::follow_mesh>(this);
};

}  // namespace subutai::noc
