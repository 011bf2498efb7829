#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "traces/recorder/preload/system.hpp"

namespace subutai::recorder {

/// Tells a thread that spins on memory from one that computes, by sampling its registers: a
/// spinner comes back to the very same state, or stands at a pause instruction.
///
/// The samples come from a timer on the thread's CPU clock, which cannot fire while the thread is
/// blocked and so makes no system call fail with EINTR. The signal is SIGURG, which is ignored by
/// default; a program that handles or blocks it is not sampled. The handler runs on a signal stack,
/// since the thread's own may have no room for it.
class SpinDetector {
 public:
  /// Call from the thread. Gives it a signal stack, unless it has one.
  void start();
  /// Takes a few samples soon, unless it has lately. `cpu` is the thread's CPU clock.
  void probe(pid_t tid, clockid_t cpu_clock, Nanoseconds cpu);
  /// The code address of a spin seen since the last call, or 0.
  std::uintptr_t take_finding() { return finding_.exchange(0); }
  /// Call from the thread, before it ends.
  void stop();

 private:
  static void on_signal(int signal, siginfo_t* info, void* context);
  static bool signal_is_ours();
  void sample(const ucontext_t& context);
  void set_timer(Nanoseconds interval) const;

  void* stack_ = nullptr;  ///< Null unless start() made it.
  bool has_stack_ = false;
  int timer_ = -1;
  Nanoseconds next_probe_ = 0;
  std::array<std::uint64_t, 5> states_{};
  std::atomic<std::size_t> samples_{0};
  std::atomic<std::uintptr_t> finding_{0};
};

/// Reads the start of /proc/self/task/TID/NAME as a C string; empty if it cannot.
void read_task_file(pid_t tid, const char* name, char* text, std::size_t size);

}  // namespace subutai::recorder
