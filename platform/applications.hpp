#pragma once

#include <span>
#include <variant>

#include "platform/config/config.hpp"
#include "sw_stack/linux/invocation.hpp"
#include "sw_stack/workload/workload.hpp"
#include "traces/trace.hpp"

namespace subutai::guest {
class ExecutionObserver;
}

namespace subutai::platform {

/// A trace to replay or a program to execute. Unlike a workload, it can be run many times.
using Application = std::variant<traces::Trace, guest::Invocation>;

bool has_programs(std::span<const Application> applications);
bool has_traces(std::span<const Application> applications);
/// The file that it came from.
const std::string& source_of(const Application& application);

/// Where a command makes several runs, the user sees the output of only one. The others are
/// unseen: what their programs print and write is lost.
enum class Visibility : std::uint8_t { Seen, Unseen };

/// Throws InputError if the configured back ends refuse any of them.
void check_backends(const Config& config, std::span<const Application> applications);

/// One workload for each application. Both must outlive them. An observer is for a single program.
/// Throws InputError.
guest::Workloads make_workloads(const Config& config, std::span<const Application> applications,
                                Visibility visibility = Visibility::Seen,
                                guest::ExecutionObserver* observer = nullptr);

}  // namespace subutai::platform
