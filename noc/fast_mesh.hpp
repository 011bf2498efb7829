#pragma once

#include <optional>
#include <systemc>
#include <vector>

#include "noc/network.hpp"
#include "noc/terminal.hpp"

namespace subutai::noc {

/// A loosely timed mesh. When a packet is sent, it books the cycles that it needs on each link of
/// its path, so its arrival is known at once and is its only event.
///
/// A packet that meets no other takes exactly as long as in Mesh. There are no buffers, so a packet
/// that waits for a link holds up nobody behind it. stats() warns when that matters.
class FastMesh : public sc_core::sc_module, public Network {
 public:
  /// Throws InputError if `params` are out of range.
  FastMesh(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params);
  ~FastMesh() override;

  void attach(Client& client) override;
  MeshStats stats() const override;
  std::size_t backlog(TileId tile) const override;

  const MeshParams& params() const { return fabric_.params; }

 private:
  class Interface;
  class Line;

  Fabric fabric_;
  std::vector<Line> rows_;
  std::vector<Line> columns_;
  std::vector<std::optional<Interface>> interfaces_;
  Cycles unloaded_cycles_ = 0;  ///< What all packets would have taken in an empty mesh.
  Cycles blocked_cycles_ = 0;   ///< What they lost after leaving their interfaces.
};

}  // namespace subutai::noc
