#pragma once

#include <cstdint>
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
};

}  // namespace subutai::guest
