#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "traces/recorder/preload/instruction_counter.hpp"
#include "traces/recorder/preload/spin_detector.hpp"
#include "traces/recorder/preload/system.hpp"

namespace subutai::recorder {

/// How long a call may wait. It times out only when the span has passed in virtual time, where
/// it is recorded, and on the real clock, which the program can read.
struct Timeout {
  Nanoseconds span = never;
  Nanoseconds real_end = never;  ///< On the monotonic clock.

  static Timeout after(Nanoseconds span) { return {span, read_clock(CLOCK_MONOTONIC) + span}; }
  /// No timeout if `time` is null. Call it without the scheduler's lock.
  static Timeout at(clockid_t clock, const timespec* time) {
    if (time == nullptr) return {};
    timespec now{};
    clock_gettime(clock, &now);  // By name: the deadline is on the clock that the program sees.
    const Nanoseconds span = to_nanoseconds(*time) - to_nanoseconds(now);
    return after(span > 0 ? span : 0);
  }
  /// For the calls that only try.
  static Timeout at_once() { return {0, 0}; }
  /// False if the C library may answer EINVAL. Some calls do so only if they would have to wait.
  static bool accepts(clockid_t clock, const timespec* time) {
    return time == nullptr ||
           (is_valid(*time) && (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC));
  }
};

/// What a parked thread waits for.
struct Wait {
  const void* object = nullptr;
  Timeout timeout{};
  bool reader = false;
  bool cancellable = false;
  bool interruptible = false;  ///< By a signal handler.
  bool recheck = false;        ///< The wait may end in a way that the recorder cannot see.
  bool repeatable = false;  ///< The caller copes with Wake::Recheck, even if it did not ask for it.
};

enum class Wake : std::uint8_t {
  Released,
  LastToArrive,
  Spurious,
  TimedOut,
  Interrupted,
  Cancelled,
  Recheck,
};

/// One thread of the program. The scheduler's lock guards all but the atomics.
struct Thread {
  enum class State : std::uint8_t {
    Running,  ///< Its next call comes no earlier than `due`.
    Ready,    ///< In a call, waiting for its turn at `due`.
    Parked,   ///< In a call, waiting for another thread or for a timeout at `due`.
    Away,     ///< Blocked where the recorder cannot see. Nobody waits for it.
  };

  // What each scan of the threads reads comes first.
  Thread* next = nullptr;
  Nanoseconds due = 0;
  std::uint64_t ticket = 0;  ///< Breaks ties of `due`.
  State state = State::Running;
  Wait wait;
  std::uint64_t place = 0;  ///< In the queue of `wait.object`. A retry within one call keeps it.

  std::uint32_t number = 0;
  pid_t tid = 0;  ///< 0 until it has started.
  pthread_t handle{};
  clockid_t cpu_clock{};

  Nanoseconds clock = 0;  ///< Virtual time.
  /// CPU time that is in `clock` but in no entry yet. Negative if the log is ahead of the clock.
  Nanoseconds unlogged = 0;
  Nanoseconds absence = 0;  ///< Virtual time missed while away, and not yet in `clock`.
  Nanoseconds wait_began = 0;
  std::atomic<Nanoseconds> cpu_mark{0};  ///< Its CPU clock when it last entered or left a call.
  std::atomic<bool> in_call{false};
  std::atomic<bool> asleep{false};  ///< In a call, where only a signal handler can run.
  Futex has_turn{0};
  InstructionCounter instructions;

  unsigned barrier_threads = 0;  ///< Not 0 while it waits for its turn to arrive at a barrier.
  Wake wake = Wake::Released;
  std::uint64_t signal = 0;  ///< The position of the entry that ended a condition wait.
  bool cancel_requested = false;
  bool pinned = false;           ///< The log says so already.
  unsigned fruitless_calls = 0;  ///< Failed tries and yields since its last other call.
  std::array<const void*, 16> read_locks{};

  // The watchdog's notes.
  Nanoseconds cpu_seen = -1;
  Nanoseconds cpu_seen_at = 0;
  SpinDetector spin_detector;

  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
};

}  // namespace subutai::recorder
