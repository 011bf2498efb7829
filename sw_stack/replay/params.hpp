#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace subutai::guest {

struct ReplayParams {
  std::uint64_t seed = 1;
  double compute_scale = 1;
  double compute_jitter = 0;
  std::uint32_t critical_section_lines = 0;
  std::uint64_t max_events_in_cycle = ~std::uint64_t{0};
  std::vector<std::string> neoconditions{};
  bool convert_conditions = false;
  /// These replace the factor in the header of a trace that counts in their unit.
  std::optional<double> cycles_per_host_ns{};
  std::optional<double> cycles_per_host_instruction{};
};

}  // namespace subutai::guest
