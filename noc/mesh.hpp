#pragma once

#include <optional>
#include <systemc>
#include <vector>

#include "noc/client.hpp"
#include "noc/mesh_params.hpp"
#include "noc/mesh_stats.hpp"

namespace subutai::noc {

class Router;

/// A router and a network interface per tile, joined by TLM-2.0 sockets.
class Mesh : public sc_core::sc_module {
 public:
  /// Throws InputError if `params` are out of range.
  Mesh(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params);
  ~Mesh() override;

  /// Binds `client` to the endpoint that its node names. Call it during elaboration.
  void attach(Client& client);

  const MeshParams& params() const { return params_; }
  MeshStats stats() const;

  /// The packets that are due and have yet to leave a tile's network interface.
  std::size_t backlog(TileId tile) const;

 private:
  template <class Visit>
  void for_each_link(Visit visit) const;

  MeshParams params_;
  MeshStats arrivals_;
  TransactionPool pool_;
  // Side by side in memory, for the host's caches; optional, because a module cannot move.
  std::vector<std::optional<Router>> routers_;
  std::vector<std::optional<NetworkInterface>> interfaces_;
};

}  // namespace subutai::noc
