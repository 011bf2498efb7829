#include "platform/results/saturation.hpp"

#include <fmt/core.h>

namespace subutai::platform {

Json traffic_warnings(const noc::TrafficResult& result) {
  Json warnings = Json::array();
  if (!result.mesh.warning.empty()) warnings.push_back(result.mesh.warning);
  if (result.saturated) {
    warnings.push_back(
        "the mesh is saturated, so latency grows with the length of the run; lower --rate");
  }
  if (result.packets == 0) {
    warnings.push_back(fmt::format(
        "no packet was measured, so there are no latencies, and the JSON has 0 in their place; {}",
        result.saturated ? "none from the window arrived" : "raise --rate or --cycles"));
  }
  return warnings;
}

}  // namespace subutai::platform
