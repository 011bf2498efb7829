#pragma once

#include <vector>

#include "noc/mesh_params.hpp"

namespace subutai::test {

/// A packet to be sent.
struct Trip {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t flits = 1;
  Cycles created = 0;
};

struct TripTimes {
  Cycles injected = never;
  Cycles arrived = never;

  friend bool operator==(TripTimes, TripTimes) = default;
};

/// The rules of docs/model/hardware.md taken literally: every flit, every port, every cycle. It
/// shares no code with the mesh. `trips` are in order of creation.
std::vector<TripTimes> simulate_flit_by_flit(const noc::MeshParams& params,
                                             const std::vector<Trip>& trips);

}  // namespace subutai::test
