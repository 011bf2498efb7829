#pragma once

#include "sw_stack/replay/guard.hpp"
#include "sw_stack/replay/permits.hpp"
#include "sw_stack/replay/signals.hpp"
#include "sw_stack/shim/pthreads.hpp"

namespace subutai::guest {

/// What the threads of one trace share while it is replayed.
class Application {
 public:
  /// Its threads are consecutive in the operating system, from `first_thread`.
  Application(const traces::Trace& replayed, std::uint32_t number, ThreadId first_thread,
              Backends& backends);

  const traces::Trace& trace;
  const NeoconditionPlan neoconditions;
  Pthreads pthreads;
  Signals signals;
  Guard guard;
  std::vector<std::unique_ptr<PermitOrder>> permit_orders;
  std::deque<TraceThread> trace_threads;  ///< By position in Trace::threads.
  std::map<std::pair<ObjectIndex, ObjectIndex>, IntervalStats> intervals;  ///< By the two marks.

  std::uint32_t number() const { return number_; }
  const Histograms* histograms() const { return kernel_.histograms(number_); }
  /// The guest thread that now runs the one at this position in Trace::threads.
  Thread& thread_at(std::size_t position) const;
  Thread& thread_numbered(traces::ThreadNumber number) const;
  traces::ThreadNumber number_of(const Thread& thread) const;

  /// Where a variable is, or the shared lines that a mutex's critical sections touch.
  Address data_of(ObjectIndex object) const { return data_[object]; }

  /// A copy of each variable, so that looking for a deadlock need not disturb the caches.
  void note_value(ObjectIndex variable, std::int64_t value) { values_[variable] = value; }
  std::int64_t value_of(ObjectIndex variable) const { return values_[variable]; }

  /// Destroys the object if the trace does so anywhere and this was the last use of it.
  void finish_use(Thread& self, ObjectIndex object) {
    if (uses_left_[object] == 0) return;
    if (--uses_left_[object] == 0) pthreads.destroy(self, object);
  }

 private:
  void count_uses_of_destroyed_objects();

  Kernel& kernel_;
  std::uint32_t number_;
  ThreadId first_thread_;
  std::vector<Address> data_;
  std::vector<std::int64_t> values_;
  std::vector<std::uint64_t> uses_left_;  // 0 for an object that is never destroyed.
};

}  // namespace subutai::guest
