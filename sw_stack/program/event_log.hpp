#pragma once

#include "sw_stack/program/execution_observer.hpp"
#include "sw_stack/program/hooks.hpp"
#include "sw_stack/program/symbols.hpp"

namespace subutai::guest {

/// A program's call, as the trace event that matches it.
struct CallEvent {
  traces::Op op{};
  Cycles begin = 0;
  std::string object{};  ///< Its name, and only if the kernel has an observer.
  bool queued = false;   ///< Whether a lock had to wait for another owner.
};

/// Every call that is taken over or observed ends here, in the statistics and the timeline.
class EventLog {
 public:
  EventLog(Process& process, ExecutionObserver* observer)
      : process_(process), observer_(observer) {}

  /// Null if there is none.
  ExecutionObserver* observer() const { return observer_; }

  /// Observes the module's `pthread_create` and `pthread_join`, which always run natively.
  void watch_threads(const Module& module, Hooks& hooks);
  /// For a call that ends now.
  void record(Task& task, const CallEvent& event);

 private:
  void watch_join(Address entry, Hooks& hooks);

  Process& process_;
  ExecutionObserver* observer_;
};

}  // namespace subutai::guest
