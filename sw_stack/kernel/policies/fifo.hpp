#pragma once

#include "sw_stack/kernel/policies/policy.hpp"

namespace subutai::guest {

/// First in, first out, like SCHED_FIFO at one priority: a thread keeps its core until it blocks,
/// yields or ends. No lock holder is ever preempted, but a thread that spins for another on its own
/// core spins for ever.
class FifoPolicy final : public SchedulingPolicy {
 public:
  explicit FifoPolicy(const PolicyContext& /*context*/) {}

  Cycles slot_cycles() const override { return never; }
  Decision on_interrupt(RunnableThreads& /*threads*/, Cycles /*now*/) override {
    return {Action::Stay};
  }
};

}  // namespace subutai::guest
