#pragma once

#include <span>

#include "platform/config/config.hpp"
#include "sw_stack/workload/workload.hpp"
#include "traces/trace.hpp"

namespace subutai::platform {

/// One workload for each trace. Both arguments must outlive them. Throws InputError if a setting
/// names an object or a thread that no trace has.
guest::Workloads make_replays(const Config& config, std::span<const traces::Trace> traces);

}  // namespace subutai::platform
