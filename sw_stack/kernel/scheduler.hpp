#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "sw_stack/kernel/params.hpp"
#include "sw_stack/kernel/thread.hpp"

namespace subutai::guest {

class Kernel;

/// One core's scheduler: preemptive round robin, within the highest Priority that a thread can
/// claim. It runs with interrupts off, on the stack of the thread that entered it, or on its own
/// while the core is idle.
class Scheduler {
 public:
  Scheduler(Kernel& kernel, models::Core& core, const KernelParams& params);

  models::Core& core() const { return core_; }

  /// Makes this the thread's core. It runs once start() has been called.
  void adopt(Thread& thread, std::optional<Priority> fixed_priority = {});
  void start(Thread& thread);
  /// Makes a blocked thread runnable, at no cost. If it has yet to block, that block() will return.
  void wake(Thread& thread);

  /// Turns a blocked thread into one that sleeps until `due`, at no cost.
  void wake_at(Thread& thread, Cycles due);

  /// From now on threads run by their fixed priority, first in first out, without slots.
  void dedicate() { dedicated_ = has_priorities_ = true; }

  void move_to_front(Thread& ready) { ready_.move_to_front(ready); }
  void raise_claim(Thread& thread, Priority claim);

  /// For a thread that has come from another core.
  void welcome(Thread& thread);
  bool is_idle() const { return running_ == nullptr && ready_.empty() && incoming_ == 0; }

  // For the running thread.
  void block();
  bool woken_early() const { return running_->woken_early_; }
  void sleep(Cycles cycles);
  void yield();
  /// Whether yield() would let another thread run.
  bool has_other_runnable() {
    return !ready_.empty() &&
           (!dedicated_ || priority_of(first_in_rank()) >= priority_of(*running_));
  }
  void interrupt_running_thread();
  void move_running_thread(Scheduler& target);
  /// After the running thread has given up a claim to priority.
  void reconsider() {
    if (has_priorities_ && !ready_.empty()) yield_if_outranked();
  }

  bool favours_mutex_holders() const { return favours_mutex_holders_; }
  void for_each_runnable(const auto& visit) {
    if (running_ != nullptr) visit(*running_);
    for (Thread& thread : ready_.in_turn()) visit(thread);
  }

 private:
  friend class Thread;
  using Alarm = std::pair<Cycles, ThreadId>;

  void finish_switch();
  void exit();
  void run_idle();
  void handle_interrupt();
  void make_ready(Thread& thread);
  void leave_core(Thread::State state, bool keep_turn = false);
  Fiber& pick_next();
  bool must_leave();
  void yield_if_outranked();
  Thread& first_in_rank();
  Priority priority_of(Thread& thread);
  Cycles claim_lifetime() const;
  void hand_over(Thread& thread, Scheduler& target);
  void balance();
  Cycles cost_of_moving(const Thread& thread) const;
  void set_timer();

  Kernel& kernel_;
  models::Core& core_;
  BalancingParams balancing_;
  std::uint32_t incoming_ = 0;
  bool favours_mutex_holders_;
  bool has_priorities_;
  bool slot_extended_ = false;
  bool dedicated_ = false;
  bool in_handler_ = false;  // From an interrupt until it returns or ends in a switch.
  Thread* running_ = nullptr;
  Cycles running_since_ = 0;
  Cycles slot_end_ = never;  // Set only while another thread waits for the core.
  RunQueue<Thread> ready_;
  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> sleepers_;
  Fiber idle_{[this] { run_idle(); }};
};

}  // namespace subutai::guest
