// Moving a thread to another core, at its own wish or the balancer's. Only the registers travel;
// the working set follows miss by miss.

#include "sw_stack/kernel/kernel.hpp"

namespace subutai::guest {

void Kernel::migrate(Thread& self, TileId target) {
  self.execute(costs_.system_call_cycles);
  if (self.core().tile() != target)
    self.scheduler().move_running_thread(schedulers_[index(target)]);
}

void Kernel::send_away(Scheduler& from, Thread& thread, Scheduler& to) {
  ++stats_.migrations;
  std::vector<std::uint32_t>& siblings = processes_[thread.application()].live;
  const std::size_t source = index(from.core().tile());
  const std::size_t target = index(to.core().tile());
  --siblings[source];
  --live_[source];
  ++siblings[target];
  ++live_[target];
  relations_[index(thread.id())].parts_missing = 1 + drivers_.fence(from, thread);
  notify(from, Notice::Arrive, thread);
}

void Kernel::part_arrived(Thread& thread) {
  if (--relations_[index(thread.id())].parts_missing == 0) thread.scheduler().welcome(thread);
}

Scheduler* Kernel::find_idle_core() {
  const auto idle = std::ranges::find_if(
      open_cores_, [&](std::size_t core) { return schedulers_[core].is_idle(); });
  return idle == open_cores_.end() ? nullptr : &schedulers_[*idle];
}

void Scheduler::move_running_thread(Scheduler& target) {
  Thread& thread = *running_;
  const Account before = thread.charge_to(Account::Scheduler);
  hand_over(thread, target);
  // Without time costs the thread is already in the target's queue, which cannot run before we are
  // gone.
  core_.switch_to(pick_next());
  thread.scheduler_->finish_switch();
  thread.charge_to(before);
}

void Scheduler::hand_over(Thread& thread, Scheduler& target) {
  ++target.incoming_;
  thread.state_ = Thread::State::Moving;
  core_.execute(kernel_.costs().switch_cycles);
  thread.scheduler_ = &target;
  thread.core_ = &target.core_;
  thread.misses_at_arrival_ = thread.data_misses;
  kernel_.send_away(*this, thread, target);
}

void Scheduler::welcome(Thread& thread) {
  --incoming_;
  make_ready(thread);
}

// In an interrupt handler. It moves one thread at most, and only to a core that has nothing to do.
void Scheduler::balance() {
  const Cycles slot = kernel_.timeslot_cycles();
  const Cycles ran = core_.now() - running_since_;
  // A thread is expected to run as long as it did last time or, once past that, as long again.
  Cycles expected_wait =
      std::min(slot, running_->last_burst_ > ran ? running_->last_burst_ - ran : ran);
  for (Thread& thread : ready_.in_turn()) {
    const bool worth_it =
        balancing_.policy == Balancing::Always || expected_wait > cost_of_moving(thread);
    expected_wait += std::min(slot, thread.last_burst_);
    if (!worth_it || thread.tied_to_core || kernel_.is_pinned(thread)) continue;
    Scheduler* target = kernel_.find_idle_core();
    if (target == nullptr) return;
    ready_.erase(thread);
    if (ready_.empty()) {
      slot_end_ = never;
      set_timer();
    }
    return hand_over(thread, *target);
  }
}

// Each miss since the thread came here brought in one line of its working set.
Cycles Scheduler::cost_of_moving(const Thread& thread) const {
  const Costs& costs = kernel_.costs();
  const std::uint64_t lines =
      std::min(thread.data_misses - thread.misses_at_arrival_, kernel_.machine().l1d_lines);
  return costs.switch_cycles + costs.interrupt_cycles + lines * balancing_.line_cycles;
}

}  // namespace subutai::guest
