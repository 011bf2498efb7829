#pragma once

#include <string>
#include <vector>

#include "sim/types.hpp"

namespace subutai::sync_unit {

/// What one request cost in one state of the scratchpad.
struct ScenarioLatency {
  std::string_view name;
  std::string_view state;
  std::uint64_t accesses = 0;
  std::uint64_t steps = 0;
  Cycles busy_cycles = 0;
  std::vector<Cycles> reply_cycles;  ///< When each reply left.
  std::uint64_t idle_accesses = 0;   ///< Of `accesses`, those that only keep the thesis's pace.
};

/// Brings a fresh unit of the thesis's size into each state by requests, and times one more.
std::vector<ScenarioLatency> measure_latencies(std::uint32_t spm_cycles,
                                               const std::string& variant = "thesis");

}  // namespace subutai::sync_unit
