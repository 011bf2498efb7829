#include "platform/results/saturation.hpp"

#include <fmt/core.h>

#include "platform/results/sections.hpp"

namespace subutai::platform {

std::optional<std::string> saturation_warning(const FinishedRun& run) {
  // A burst of the program's own packets can hold a source back for a moment, but only overload
  // gives it a lag that grows with the run.
  constexpr double tolerated_lag = 0.01;
  const double lag = share(run.hardware.background_lag, run.end);
  if (lag <= tolerated_lag) return std::nullopt;
  return fmt::format(
      "the mesh is saturated: one tile could send only {:.0f}% of its background traffic, and the "
      "program's packets waited behind full queues; lower noc.background.rate from {}",
      100 * (1 - lag), run.config.background.rate);
}

Json traffic_warnings(const noc::TrafficResult& result) {
  Json warnings = Json::array();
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
