#pragma once

#include <optional>
#include <string>

#include "noc/traffic.hpp"
#include "platform/json.hpp"
#include "platform/results/results.hpp"

namespace subutai::platform {

/// A warning if the mesh could not carry the run's background traffic.
std::optional<std::string> saturation_warning(const FinishedRun& run);

/// The `warnings` of synthetic traffic alone: why its latencies cannot be taken as they stand.
Json traffic_warnings(const noc::TrafficResult& result);

}  // namespace subutai::platform
