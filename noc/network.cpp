#include "noc/network.hpp"

#include "noc/bridged_mesh.hpp"
#include "noc/fast_mesh.hpp"
#include "noc/mesh.hpp"

namespace subutai::noc {

std::unique_ptr<Network> make_network(const char* name, Wheel& wheel, const MeshParams& params) {
  if (params.tiles_per_router > 1 || params.mhz != params.clients_mhz)
    return std::make_unique<BridgedMesh>(name, wheel, params);
  if (params.model == NetworkModel::Fast) return std::make_unique<FastMesh>(name, wheel, params);
  return std::make_unique<Mesh>(name, wheel, params);
}

}  // namespace subutai::noc
