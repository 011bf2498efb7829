#pragma once

#include <memory>

#include "noc/client.hpp"
#include "noc/mesh_params.hpp"
#include "noc/mesh_stats.hpp"

namespace subutai::noc {

/// What carries packets between the clients of a chip. Every network keeps the promises of Port,
/// and accepts whatever it is sent, so that no protocol on top of it can deadlock in it.
class Network {
 public:
  virtual ~Network() = default;

  /// Binds `client` to the endpoint that its node names. Call it during elaboration.
  virtual void attach(Client& client) = 0;

  virtual MeshStats stats() const = 0;

  /// The packets that are due and have yet to leave a tile's network interface.
  virtual std::size_t backlog(TileId tile) const = 0;

 protected:
  /// For attach(): binds the client's sockets to `interface`, and lets it send from `pool`.
  static void connect(Client& client, auto& interface, TransactionPool& pool) {
    interface.bind_client(client, client.from_mesh_, client.to_mesh_);
    client.interface_ = client.to_mesh_[0];
    client.pool_ = &pool;
  }
};

/// A Mesh or a FastMesh, as `params.model` says, and inside a BridgedMesh if it needs one. Throws
/// InputError if `params` are out of range.
std::unique_ptr<Network> make_network(const char* name, Wheel& wheel, const MeshParams& params);

}  // namespace subutai::noc
