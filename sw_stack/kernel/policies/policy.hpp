#pragma once

#include "sw_stack/kernel/thread.hpp"

namespace subutai::guest {

/// What a policy is made from.
struct PolicyContext {
  Cycles timeslot_cycles = 0;
  bool straggler_hints = false;  ///< Whether a sync unit may raise Priority::Straggler.
  SchedulerStats& stats;
};

/// The threads that want one core.
struct RunnableThreads {
  Thread* running = nullptr;  ///< Null while the core is idle.
  RunQueue<Thread> ready;
  Cycles slot_end = never;  ///< Set only while a thread is ready.
  bool slot_extended = false;
};

/// What becomes of the running thread.
struct Decision {
  enum class Action : std::uint8_t { Stay, ExtendSlot, ToBackOfQueue, ToFrontOfQueue };

  Action action = Action::Stay;
  Cycles slot_end = never;  ///< For ExtendSlot.
};

/// Decides which thread has one core; the Scheduler carries that out and charges its costs. A
/// policy takes no simulated time, and is asked only when there is a choice: while a thread runs
/// and another is ready, or while several are ready. To add one, write a class like the one in
/// fifo.hpp and give it a row in table.cpp.
class SchedulingPolicy {
 public:
  using Action = Decision::Action;

  virtual ~SchedulingPolicy() = default;

  // The answers to these two must never change.
  /// How long a thread runs before the timer interrupts it, if another is ready. May be `never`.
  virtual Cycles slot_cycles() const = 0;
  /// Whether a thread claims Priority::MutexHolder while it holds a mutex.
  virtual bool favours_mutex_holders() const { return false; }

  /// The core is free. Returns the thread to run, and leaves it in the queue.
  virtual Thread& pick_next(RunQueue<Thread>& ready, Cycles /*now*/) {
    return ready.first_in_turn();
  }
  /// An interrupt handler has done its work, which may have made threads ready.
  virtual Decision on_interrupt(RunnableThreads& threads, Cycles now) = 0;
  /// The running thread has released a mutex.
  virtual Decision on_unlock(RunnableThreads& /*threads*/, Cycles /*now*/) { return {}; }
  /// Whether a yield would give the core to another thread.
  virtual bool would_yield(const RunnableThreads& /*threads*/) const { return true; }
};

}  // namespace subutai::guest
