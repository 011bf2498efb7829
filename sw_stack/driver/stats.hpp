#pragma once

#include <vector>

#include "sim/gauge.hpp"
#include "sim/types.hpp"

namespace subutai::guest {

/// Why an object that was meant for a sync unit lives in software.
enum class Fallback : std::uint8_t {
  None,
  NoControlEntry,
  NoQueueEntries,
  MutexInSoftware,
  SeveralMutexes
};

/// What software asked of one tile's unit, whether or not it fitted.
struct TileDemand {
  Gauge control_entries;
  Gauge queue_entries;
  std::uint64_t software_fallbacks = 0;
};

struct PlacementStats {
  std::vector<TileDemand> demand;  ///< By tile.
  std::uint64_t moves_to_hardware = 0;
  std::uint64_t moves_to_software = 0;
};

}  // namespace subutai::guest
