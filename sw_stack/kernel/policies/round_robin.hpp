#pragma once

#include "sw_stack/kernel/policies/policy.hpp"

namespace subutai::guest {

/// Each thread runs for one slot, and then goes to the back of the queue.
class RoundRobin final : public SchedulingPolicy {
 public:
  explicit RoundRobin(const PolicyContext& context) : slot_cycles_(context.timeslot_cycles) {}

  Cycles slot_cycles() const override { return slot_cycles_; }
  Decision on_interrupt(RunnableThreads& threads, Cycles now) override {
    return {now >= threads.slot_end ? Action::ToBackOfQueue : Action::Stay};
  }

 private:
  Cycles slot_cycles_;
};

}  // namespace subutai::guest
