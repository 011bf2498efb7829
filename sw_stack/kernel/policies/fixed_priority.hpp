#pragma once

#include "sw_stack/kernel/policies/policy.hpp"

namespace subutai::guest {

/// For the daemons of a dedicated core: the highest priority runs, first in first out, without
/// slots. A preempted thread keeps its turn, as under SCHED_FIFO.
class FixedPriority final : public SchedulingPolicy {
 public:
  Cycles slot_cycles() const override { return never; }

  Thread& pick_next(RunQueue<Thread>& ready, Cycles /*now*/) override {
    return ready.first_in_rank();
  }
  Decision on_interrupt(RunnableThreads& threads, Cycles /*now*/) override {
    return {is_outranked(threads) ? Action::ToFrontOfQueue : Action::Stay};
  }
  Decision on_unlock(RunnableThreads& threads, Cycles /*now*/) override {
    return {is_outranked(threads) ? Action::ToBackOfQueue : Action::Stay};
  }
  bool would_yield(const RunnableThreads& threads) const override {
    return threads.ready.highest_priority() >= threads.running->priority();
  }

 private:
  static bool is_outranked(const RunnableThreads& threads) {
    return threads.ready.highest_priority() > threads.running->priority();
  }
};

}  // namespace subutai::guest
