#pragma once

#include <functional>

#include "sim/types.hpp"

namespace subutai::guest {

class Scheduler;

/// Work for a core's interrupt handler at a set time, whichever thread runs then. It begins with
/// Scheduler::start_timer().
class Timer {
 public:
  Timer() = default;
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  /// `never` unless it is running.
  Cycles due() const { return due_; }
  /// From any core, in no simulated time.
  void stop();

  /// Whose threads it may wake, so that they do not count as deadlocked.
  std::uint32_t application = 0;
  /// Gets the cycle at which it was due. It has stopped by then, and may be started again.
  std::function<void(Scheduler&, Cycles)> expire;

 private:
  friend class Scheduler;

  Scheduler* scheduler_ = nullptr;
  Cycles due_ = never;
};

}  // namespace subutai::guest
