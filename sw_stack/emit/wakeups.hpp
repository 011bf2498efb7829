#pragma once

#include <deque>
#include <map>
#include <optional>

#include "traces/trace.hpp"

namespace subutai::guest {

/// Works out which signal ended each wait on a condition, since no back end tells. A wait takes the
/// oldest signal that was sent during it and that no other wait has taken. Waits and signals are
/// known by their positions in the log.
class Wakeups {
 public:
  using Position = std::uint64_t;

  void begin_wait(std::uint64_t condition, traces::ThreadNumber thread, Position now);
  /// Nothing if the thread gave up, or woke without a signal of its own.
  std::optional<Position> end_wait(std::uint64_t condition, traces::ThreadNumber thread,
                                   bool gave_up);

  /// How many waits a broadcast would end now.
  std::uint64_t unserved(std::uint64_t condition) const;
  void signal(std::uint64_t condition, Position now, bool everyone);

 private:
  struct Waiter {
    traces::ThreadNumber thread = 0;
    Position since = 0;
  };
  /// Both are in the order of the log, and each signal is later than the waiter at its index.
  struct Queue {
    std::deque<Waiter> waiters;
    std::deque<Position> signals;
  };

  std::map<std::uint64_t, Queue> queues_;             // Only of conditions that have waiters.
  std::map<traces::ThreadNumber, Position> settled_;  // Waits that a broadcast has found.
};

}  // namespace subutai::guest
