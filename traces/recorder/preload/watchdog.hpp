#pragma once

#include "traces/recorder/preload/scheduler.hpp"
#include "traces/recorder/preload/thread_monitor.hpp"

namespace subutai::recorder {

/// A thread of the recorder's own that keeps the scheduler from waiting for ever. The scheduler
/// learns a thread's time only at its next call, which never comes if the thread spins or blocks
/// until another has moved. So the watchdog reads the CPU clocks of threads that run long, and
/// sets aside those that are blocked in the kernel.
class Watchdog {
 public:
  Watchdog(Scheduler& scheduler, ThreadMonitor& monitor)
      : scheduler_(scheduler), monitor_(monitor) {}

  /// Call these without the scheduler's lock. A running watchdog would keep the process alive
  /// after the program's last thread.
  void start();
  void stop();

 private:
  void tell_scheduler();
  void run();
  void check_threads();
  void follow_clock(Thread& thread, Nanoseconds real_now);
  void look_for_spin(Thread& thread, Nanoseconds used);
  bool set_aside_if_blocked(Thread& thread, Nanoseconds real_now);
  bool someone_waits() const;

  Scheduler& scheduler_;
  ThreadMonitor& monitor_;
  pthread_t handle_{};
  Futex running_{0};
  /// The CPU time that a thread may use before others are let past it. It starts long enough for
  /// a spin to be sampled, and halves whenever it runs out.
  Nanoseconds cpu_budget_ = 40 * millisecond;
  unsigned quick_looks_left_ = 0;
  unsigned looks_ = 0;
};

}  // namespace subutai::recorder
