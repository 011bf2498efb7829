#include "platform/applications.hpp"

#include <fcntl.h>

#include <algorithm>

#include "platform/replays.hpp"
#include "sim/errors.hpp"
#include "sw_stack/backends/table.hpp"
#include "sw_stack/program/program.hpp"
#include "sw_stack/replay/replay.hpp"

namespace subutai::platform {
namespace {

bool is_program(const Application& application) {
  return std::holds_alternative<guest::Invocation>(application);
}

guest::Invocation unseen(guest::Invocation invocation) {
  static const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (nowhere < 0) throw Failure("cannot open /dev/null");
  invocation.output = invocation.errors = nowhere;
  invocation.system_call_log.reset();
  invocation.private_files = true;
  return invocation;
}

}  // namespace

bool has_programs(std::span<const Application> applications) {
  return std::ranges::any_of(applications, is_program);
}

bool has_traces(std::span<const Application> applications) {
  return !std::ranges::all_of(applications, is_program);
}

const std::string& source_of(const Application& application) {
  return is_program(application) ? std::get<guest::Invocation>(application).program
                                 : std::get<traces::Trace>(application).source;
}

void check_backends(const Config& config, std::span<const Application> applications) {
  if (has_traces(applications)) guest::check_takes_traces(config.guest.library);
  if (!has_programs(applications)) return;
  guest::check_takes_programs(config.guest.library);
  // A neocondition must know ahead how its condition is used, which only a trace can tell.
  if (has_traces(applications)) return;
  if (!config.replay.neoconditions.empty()) guest::refuse_program("sync.neoconditions");
  if (config.replay.convert_conditions) guest::refuse_program("sync.convert_conditions");
}

guest::Workloads make_workloads(const Config& config, std::span<const Application> applications,
                                Visibility visibility, guest::ExecutionObserver* observer) {
  check_backends(config, applications);
  std::vector<const traces::Trace*> traces;
  for (const Application& application : applications) {
    if (const auto* trace = std::get_if<traces::Trace>(&application)) traces.push_back(trace);
  }
  // A program makes its objects and threads as it runs, so the results warn of unused names.
  if (!has_programs(applications)) check_names_in_traces(config, traces);

  guest::Workloads workloads;
  for (const Application& application : applications) {
    if (const auto* program = std::get_if<guest::Invocation>(&application)) {
      workloads.push_back(guest::make_program(
          visibility == Visibility::Seen ? *program : unseen(*program), config.program, observer));
    } else {
      workloads.push_back(
          std::make_unique<guest::Replay>(std::get<traces::Trace>(application), config.replay));
    }
  }
  return workloads;
}

}  // namespace subutai::platform
