#pragma once

#include "models/memory/l1_cache.hpp"
#include "models/memory/l2_bank.hpp"
#include "models/memory/memory_controller.hpp"
#include "noc/mesh_stats.hpp"
#include "sync_unit/sync_unit.hpp"

namespace subutai::platform {

/// What the chip counted. The caches are summed over all tiles.
struct HardwareStats {
  noc::MeshStats mesh;
  Cycles background_lag = 0;  ///< How far the slowest source of background traffic is behind.
  models::L1Stats l1d, l1i;
  models::L2Stats l2;
  models::MemoryStats memory;
  std::vector<std::pair<TileId, sync_unit::UnitStats>> sync_units;
};

}  // namespace subutai::platform
