#pragma once

#include <optional>
#include <systemc>
#include <vector>

#include "noc/network.hpp"
#include "noc/terminal.hpp"

namespace subutai::noc {

class NetworkInterface;
class Router;

/// A router and a network interface per tile, joined by TLM-2.0 sockets.
class Mesh : public sc_core::sc_module, public Network {
 public:
  /// Throws InputError if `params` are out of range.
  Mesh(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params);
  ~Mesh() override;

  void attach(Client& client) override;
  MeshStats stats() const override;
  std::size_t backlog(TileId tile) const override;

  const MeshParams& params() const { return fabric_.params; }

 private:
  template <class Visit>
  void for_each_link(Visit visit) const;

  Fabric fabric_;
  // These lie side by side, to suit the host's caches. A module cannot move, so each is built in
  // place.
  std::vector<std::optional<Router>> routers_;
  std::vector<std::optional<NetworkInterface>> interfaces_;
};

}  // namespace subutai::noc
