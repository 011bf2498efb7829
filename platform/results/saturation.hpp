#pragma once

#include "noc/traffic.hpp"
#include "platform/json.hpp"

namespace subutai::platform {

/// The `warnings` of synthetic traffic alone: why its latencies cannot be taken as they stand.
Json traffic_warnings(const noc::TrafficResult& result);

}  // namespace subutai::platform
