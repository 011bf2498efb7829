#pragma once

#include "traces/recorder/preload/scheduler.hpp"

namespace subutai::recorder {

/// Asks the kernel about what no call reveals: the CPU time of a thread that makes no further call,
/// threads that are bound to CPUs, and threads that the recorder never met. Callers hold the
/// scheduler's lock.
class ThreadMonitor {
 public:
  /// The calling thread's CPUs and scheduling policy count as the usual ones.
  explicit ThreadMonitor(Scheduler& scheduler);

  /// Logs the thread's CPU time in steps, so that little is lost if the process dies.
  void follow(Thread& thread, Nanoseconds cpu);
  /// Call these from the thread that ends, or that ends the process.
  void note_end(Thread& self);
  void note_exit();
  /// Counts CPU time of the recorder's own thread.
  void note_overhead(Nanoseconds cpu) { explained_cpu_ += cpu; }

 private:
  struct Placement {
    static Placement of(pid_t tid);
    bool operator==(const Placement&) const = default;

    std::array<std::uint64_t, 16> cpus{};
    long policy = 0;
  };

  /// Does nothing if less than `least` is missing from the log.
  bool log_progress(Thread& thread, Nanoseconds cpu, Nanoseconds least);
  void check_placement(Thread& thread);

  Scheduler& scheduler_;
  Placement usual_placement_;
  /// The part of the process's CPU time that belongs to no living thread, yet is accounted for.
  Nanoseconds explained_cpu_;
};

}  // namespace subutai::recorder
