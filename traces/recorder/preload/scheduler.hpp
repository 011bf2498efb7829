#pragma once

#include <array>

#include "traces/recorder/preload/log_writer.hpp"
#include "traces/recorder/preload/thread.hpp"

namespace subutai::recorder {

/// Keeps a virtual clock per thread, and lets a thread pass a call only when no other could still
/// make an earlier one. In a native recording every thread passes at once. So it does while no
/// watchdog runs, since nothing would end the wait for a thread that is blocked.
///
/// There is no table of objects: the C library's own objects hold the state, and an object's queue
/// is the threads parked on its address. Callers hold the lock; functions that wait release it
/// meanwhile.
class Scheduler {
 public:
  explicit Scheduler(bool native) : native_(native) {}

  bool native() const { return native_; }
  void set_watched(bool watched) { watched_ = watched; }
  Nanoseconds now() const { return now_; }
  LogWriter& log() { return log_; }

  void lock() { lock_.lock(); }
  /// Also hands on the turn, if it is free.
  void unlock();

  /// Null if there is no memory left.
  Thread* allocate();
  void recycle(Thread& thread);
  /// Numbers the thread and lets it wait for its first turn, which is now.
  void add(Thread& thread);
  void remove(Thread& thread);
  Thread* first_thread() const { return threads_; }
  Thread* find(pthread_t handle) const;
  /// The thread that all others wait for, if any.
  Thread* earliest() const;

  /// Advances the caller's clock by its CPU time and waits until it is the earliest.
  void take_turn(Thread& self, Nanoseconds compute);
  /// Advances the clock without waiting: for a call that no other thread can observe.
  void advance(Thread& self, Nanoseconds compute);
  /// Waits for a turn that add() or wake() has asked for.
  void await_turn(Thread& self);

  /// Waits in the object's queue, and then for the turn.
  Wake park(Thread& self, const Wait& wait);
  /// Waits at a barrier, after advance(). The thread that hands on the turn registers the caller's
  /// arrival, which saves waking the caller only to park it again.
  Wake wait_at_barrier(Thread& self, const void* barrier, unsigned threads);
  void wake(Thread& thread, Wake reason);
  /// The first in the queue, or null.
  Thread* first_waiter(const void* object, Thread::State state = Thread::State::Parked) const;
  unsigned count_waiters(const void* object) const;
  /// Wakes the first in the queue and, if that is a reader, the readers right behind it.
  void wake_next(const void* object);
  void wake_all(const void* object);
  bool writer_is_ahead(const Thread& reader, const void* lock) const;
  /// Whether `self` is the only thread that can move.
  bool others_are_stuck(const Thread& self) const;

  /// From now on, locks, conditions and semaphores may be released unseen, so their waiters look
  /// again at intervals.
  void expect_unseen_calls();

  void mark_away(Thread& thread);
  /// An absent thread runs again, having used this much CPU time since its last call.
  void mark_back(Thread& thread, Nanoseconds used) const;

  /// Logs a call of the thread, with the CPU time that led up to it. Returns the position.
  std::uint64_t record(Thread& thread, Tag tag, std::uint64_t object = 0, std::uint64_t value = 0);
  /// Logs CPU time ahead of the thread's next call. It has used `used` since its last one.
  void record_progress(Thread& thread, Tag tag, Nanoseconds used);
  /// Logs the instructions of the `used` CPU time that advance() is about to add.
  void record_instructions(Thread& self, std::uint64_t instructions, Nanoseconds used);

 private:
  bool runs_freely() const { return native_ || !watched_; }
  std::uint64_t append(Thread& thread, Entry entry, Nanoseconds used);
  /// Sleeps without the lock. Returns 0 or an errno.
  int sleep_unlocked(Thread& self, Nanoseconds until);
  void dispatch();
  /// False if the thread used its turn to park at a barrier.
  bool offer_turn(Thread& thread);
  void grant(Thread& thread);
  bool has_timed_out(const Thread& thread) const;
  void make_ready(Thread& thread, std::uint64_t ticket);

  const bool native_;
  bool watched_ = false;
  bool expects_unseen_calls_ = false;
  SignalSafeLock lock_;
  LogWriter log_;
  Nanoseconds now_ = 0;  ///< The time of the latest turn.
  std::uint64_t tickets_ = 0;
  Thread* threads_ = nullptr;
  Thread* spare_threads_ = nullptr;

  /// These threads are woken only after the lock is released, so that they do not block on it at
  /// once.
  struct Sleepers {
    std::array<Futex*, 8> words{};
    std::size_t size = 0;
  } sleepers_;
};

}  // namespace subutai::recorder
