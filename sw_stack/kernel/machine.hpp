#pragma once

#include <vector>

#include "models/core.hpp"
#include "sim/clock.hpp"
#include "sync_unit/wire_format.hpp"

namespace subutai::guest {

/// What the software finds when it boots, as a device tree would tell it.
struct Machine {
  Clock clock;
  std::vector<models::Core*> cores;
  std::uint64_t l1d_lines = 0;
  sync_unit::UnitParams unit;
  std::vector<TileId> unit_tiles;  ///< Rising.
};

}  // namespace subutai::guest
