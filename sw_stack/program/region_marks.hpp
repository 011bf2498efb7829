#pragma once

#include <set>
#include <string>
#include <vector>

#include "models/memory/cache_warmer.hpp"
#include "sw_stack/program/execution_observer.hpp"
#include "sw_stack/program/hooks.hpp"
#include "sw_stack/program/symbols.hpp"

namespace subutai::guest {

/// Finds a program's region of interest: by the function that the settings name, or else by the
/// program's own marks. If that is asked for, it also turns timing off outside the region, and
/// warms the caches before it.
class RegionMarks {
 public:
  RegionMarks(LinuxProcess& running, Hooks& hooks, const Symbols& symbols,
              ExecutionObserver* observer);

  void add(const Module& module);
  /// Throws UnknownName if no module so far has the function that the settings name.
  void check_function() const;
  std::vector<std::string> warnings() const;

 private:
  void watch_marks(const Module& module);
  void watch_function(const Module& module);
  void enter_function(Task& task);
  void begin(Task& task);
  void end(Task& task);
  void set_timed(bool timed);

  LinuxProcess& running_;
  const ProgramParams& params_;
  Hooks& hooks_;
  const Symbols& symbols_;
  ExecutionObserver* observer_;
  std::optional<models::CacheWarmer> warmer_;  // Until the region first begins.
  bool function_found_ = false;
  bool marks_stripped_ = false;
  std::set<std::uint32_t> tasks_in_function_;
  std::uint64_t open_begins_ = 0;
  bool entered_ = false;
  bool has_gaps_ = false;  // It went on after every begin had had its end.
};

}  // namespace subutai::guest
