#pragma once

#include <algorithm>

#include "sw_stack/kernel/policies/policy.hpp"

namespace subutai::guest {

/// Round robin among the threads of the highest priority. A thread has a priority while it has a
/// claim to one: as a barrier's straggler or, if `favours_mutex_holders`, as a mutex's holder.
class PriorityRoundRobin final : public SchedulingPolicy {
 public:
  PriorityRoundRobin(const PolicyContext& context, bool favours_mutex_holders)
      : slot_cycles_(context.timeslot_cycles),
        favours_mutex_holders_(favours_mutex_holders),
        stats_(context.stats) {}

  Cycles slot_cycles() const override { return slot_cycles_; }
  bool favours_mutex_holders() const override { return favours_mutex_holders_; }

  Thread& pick_next(RunQueue<Thread>& ready, Cycles now) override {
    drop_lapsed_claims(ready, now, claim_lifetime(ready.size() - 1));
    Thread& next = ready.first_in_rank();
    if (&next != &ready.first_in_turn()) ++stats_of(next.priority()).queue_jumps;
    return next;
  }

  Decision on_interrupt(RunnableThreads& threads, Cycles now) override {
    const Cycles lifetime = claim_lifetime(threads.ready.size());
    Claims& claims = threads.running->claims;
    claims.drop_lapsed(now, lifetime, stats_);
    drop_lapsed_claims(threads.ready, now, lifetime);

    const Priority own = threads.running->priority();
    const Priority rival = threads.ready.highest_priority();
    const bool slot_over = now >= threads.slot_end;
    if (own < rival) {
      if (!slot_over) ++stats_of(rival).preemptions;
      return {Action::ToBackOfQueue};
    }
    if (own == rival) {
      // An extended slot ends with the claim that earned it.
      const bool overdue = own == Priority::Normal && threads.slot_extended;
      return {slot_over || overdue ? Action::ToBackOfQueue : Action::Stay};
    }
    if (!slot_over) return {Action::Stay};
    ++stats_of(own).slots_extended;
    return {Action::ExtendSlot, std::min(now + slot_cycles_, claims.since(own) + lifetime)};
  }

  Decision on_unlock(RunnableThreads& threads, Cycles now) override {
    return on_interrupt(threads, now);
  }

 private:
  /// The thesis's limit: twice the time that round robin would take to serve the other threads.
  Cycles claim_lifetime(std::size_t others) const { return others * 2 * slot_cycles_; }

  void drop_lapsed_claims(RunQueue<Thread>& ready, Cycles now, Cycles lifetime) {
    while (Thread* thread = ready.find_lapsed(now, lifetime)) {
      thread->claims.drop_lapsed(now, lifetime, stats_);
      ready.update(*thread);
    }
  }

  PriorityStats& stats_of(Priority claim) { return Claims::stats_of(claim, stats_); }

  Cycles slot_cycles_;
  bool favours_mutex_holders_;
  SchedulerStats& stats_;
};

}  // namespace subutai::guest
