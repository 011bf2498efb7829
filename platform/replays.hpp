#pragma once

#include <span>

#include "platform/config/config.hpp"
#include "sw_stack/workload/workload.hpp"
#include "traces/trace.hpp"

namespace subutai::platform {

/// Throws InputError if a setting names an object or a thread that no trace has.
void check_names_in_traces(const Config& config, std::span<const traces::Trace* const> traces);

/// One workload for each trace, after that check. Both arguments must outlive them.
guest::Workloads make_replays(const Config& config, std::span<const traces::Trace> traces);

}  // namespace subutai::platform
