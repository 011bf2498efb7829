#include "noc/mesh_params.hpp"

#include "sim/errors.hpp"

namespace subutai::noc {

void MeshParams::check() const {
  if (width < 1 || height < 1 || width > max_side || height > max_side) {
    throw InputError("the mesh is {}x{}, but mesh.width and mesh.height must be from 1 to {}",
                     width, height, max_side);
  }
  if (tiles_per_router == 0 || width % tiles_per_router != 0) {
    throw InputError("noc.tiles_per_router: {} does not divide mesh.width, which is {}",
                     tiles_per_router, width);
  }
  for (const auto& [key, value] : {std::pair{"buffer_flits", buffer_flits},
                                   {"flit_bits", flit_bits},
                                   {"router_cycles", router_cycles},
                                   {"link_cycles", link_cycles}}) {
    if (value == 0) throw InputError("noc.{} is 0, but must be at least 1", key);
  }
}

}  // namespace subutai::noc
