#pragma once

#include <cstdint>

#include "sim/types.hpp"

namespace subutai::sync_unit {

/// How often the unit did what the thesis's does not.
struct ExtensionStats {
  std::uint64_t straggler_hints = 0;
  std::uint64_t grants_out_of_order = 0;
  std::uint64_t entries_reclaimed = 0;
};

struct UnitStats {
  std::uint64_t requests = 0;
  Cycles busy_cycles = 0;
  std::uint64_t scratchpad_accesses = 0;
  std::uint64_t peak_control_entries = 0;
  std::uint64_t peak_queue_entries = 0;
  std::uint64_t peak_input_queue = 0;  ///< Requests that waited for the state machine at one time.
  std::uint64_t refused_allocations = 0;
  std::uint64_t refused_locks = 0;
  std::uint64_t refused_waits = 0;
  ExtensionStats extensions;
};

}  // namespace subutai::sync_unit
