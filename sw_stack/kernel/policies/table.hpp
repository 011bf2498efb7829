#pragma once

#include <memory>
#include <span>
#include <string_view>

namespace subutai::guest {

class SchedulingPolicy;
struct PolicyContext;

/// One choice of `os.scheduler`.
struct SchedulerRow {
  std::string_view name;
  std::string_view description;  ///< For the settings' reference, where it follows the name.
  /// Called once for each core.
  std::unique_ptr<SchedulingPolicy> (*make)(const PolicyContext&) = nullptr;
  /// Whether each application starts only when the one before it has ended.
  bool one_application_at_a_time = false;
};

std::span<const SchedulerRow> scheduler_table();
/// Throws InputError if there is none.
const SchedulerRow& scheduler_named(std::string_view name);

}  // namespace subutai::guest
