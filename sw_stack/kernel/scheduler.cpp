#include "sw_stack/kernel/scheduler.hpp"

#include "sw_stack/kernel/kernel.hpp"

namespace subutai::guest {

Scheduler::Scheduler(Kernel& kernel, models::Core& core, const KernelParams& params)
    : kernel_(kernel),
      core_(core),
      balancing_(params.balancing),
      favours_mutex_holders_(params.policy == SchedulingPolicy::CriticalSectionAware),
      has_priorities_(favours_mutex_holders_ || kernel.machine().unit.straggler_threshold) {
  core.boot(idle_);
}

void Scheduler::adopt(Thread& thread, std::optional<Priority> fixed_priority) {
  thread.fixed_priority_ = fixed_priority;
  thread.scheduler_ = this;
  thread.core_ = &core_;
  thread.stats_.start = thread.account_since_ = core_.now();
}

void Scheduler::start(Thread& thread) { make_ready(thread); }

void Scheduler::wake(Thread& thread) {
  if (thread.state_ == Thread::State::Blocked) {
    make_ready(thread);
  } else {
    thread.woken_early_ = true;
  }
}

void Scheduler::wake_at(Thread& thread, Cycles due) {
  thread.state_ = Thread::State::Sleeping;
  sleepers_.emplace(due, thread.id());
  set_timer();
}

void Scheduler::raise_claim(Thread& thread, Priority claim) {
  thread.claims.raise(claim, core_.now());
  if (thread.state_ == Thread::State::Ready) ready_.update(thread);
}

void Scheduler::block() {
  if (!std::exchange(running_->woken_early_, false)) leave_core(Thread::State::Blocked);
}

void Scheduler::sleep(Cycles cycles) {
  sleepers_.emplace(core_.now() + cycles, running_->id());
  leave_core(Thread::State::Sleeping);
}

void Scheduler::yield() {
  if (has_other_runnable()) leave_core(Thread::State::Ready);
}

void Scheduler::interrupt_running_thread() {
  Thread& thread = *running_;
  const Account interrupted = thread.charge_to(Account::Scheduler);
  const bool slot_is_fresh = slot_end_ == core_.now() + kernel_.timeslot_cycles();
  handle_interrupt();
  // Or handlers could use up every slot of a thread before it runs one instruction.
  if (slot_is_fresh && core_.now() >= slot_end_) {
    slot_end_ = core_.now() + kernel_.timeslot_cycles();
    set_timer();
  }
  if (balancing_.policy != Balancing::Never && !dedicated_) balance();
  if (must_leave()) {
    leave_core(Thread::State::Ready, /*keep_turn=*/dedicated_);
  } else {
    in_handler_ = false;
  }
  thread.charge_to(interrupted);
}

bool Scheduler::must_leave() {
  const bool slot_over = core_.now() >= slot_end_;
  if (!has_priorities_ || ready_.empty()) return slot_over;
  const Priority own = priority_of(*running_);
  const Priority rival = priority_of(first_in_rank());
  if (dedicated_) return own < rival;
  if (own == rival) return slot_over || (own == Priority::Normal && slot_extended_);
  if (own < rival) {
    if (!slot_over) ++Claims::stats_of(rival, kernel_.stats()).preemptions;
    return true;
  }
  if (slot_over) {
    ++Claims::stats_of(own, kernel_.stats()).slots_extended;
    slot_extended_ = true;
    slot_end_ = std::min(core_.now() + kernel_.timeslot_cycles(),
                         running_->claims.since(own) + claim_lifetime());
    set_timer();
  }
  return false;
}

void Scheduler::yield_if_outranked() {
  if (!must_leave()) return;
  Thread& thread = *running_;
  const Account before = thread.charge_to(Account::Scheduler);
  core_.execute(kernel_.costs().system_call_cycles);
  leave_core(Thread::State::Ready);
  thread.charge_to(before);
}

Thread& Scheduler::first_in_rank() {
  while (Thread* thread = ready_.find_lapsed(core_.now(), claim_lifetime())) {
    thread->claims.drop_lapsed(core_.now(), claim_lifetime(), kernel_.stats());
    ready_.update(*thread);
  }
  return ready_.first_in_rank();
}

Priority Scheduler::priority_of(Thread& thread) {
  if (!dedicated_) thread.claims.drop_lapsed(core_.now(), claim_lifetime(), kernel_.stats());
  return thread.standing().first;
}

// The thesis's limit: twice the time that round robin would take to serve all other runnable
// threads.
Cycles Scheduler::claim_lifetime() const {
  const std::size_t runnable = ready_.size() + (running_ != nullptr ? 1 : 0);
  return (runnable - 1) * 2 * kernel_.timeslot_cycles();
}

void Scheduler::exit() {
  Thread& thread = *running_;
  thread.charge_to(Account::Scheduler);
  thread.stats_.end = core_.now();
  thread.state_ = Thread::State::Finished;
  kernel_.retire(thread);
  core_.continue_with(pick_next());
}

void Scheduler::run_idle() {
  for (;;) {
    if (core_.interrupt_pending()) {
      handle_interrupt();
    } else if (ready_.empty()) {
      in_handler_ = false;
      if (!kernel_.report_core(*this, false)) core_.wait_for_interrupt();
    } else {
      core_.switch_to(pick_next());
    }
  }
}

void Scheduler::handle_interrupt() {
  in_handler_ = true;
  core_.execute(kernel_.costs().interrupt_cycles);
  while (!core_.inbox().empty()) kernel_.handle_message(*this, core_.inbox().pop());
  while (!sleepers_.empty() && sleepers_.top().first <= core_.now()) {
    Thread& sleeper = kernel_.thread(sleepers_.top().second);
    sleepers_.pop();
    core_.execute(kernel_.costs().wakeup_cycles);
    make_ready(sleeper);
  }
  set_timer();
}

void Scheduler::make_ready(Thread& thread) {
  if (thread.account_ == Account::Sync && thread.state_ != Thread::State::Ready) {
    thread.stats_.sync_asleep_cycles += core_.now() - thread.account_since_;
  }
  thread.charge_to(Account::Scheduler);
  thread.state_ = Thread::State::Ready;
  ready_.push_back(thread);
  thread.ready_since_ = core_.now();
  if (running_ == nullptr) return core_.end_wait();
  core_.end_spin();
  if (slot_end_ == never && !dedicated_) {
    slot_end_ = core_.now() + kernel_.timeslot_cycles();
    set_timer();
  }
}

void Scheduler::leave_core(Thread::State state, bool keep_turn) {
  Thread& thread = *running_;
  const Account account = thread.charge_to(thread.account_);
  thread.state_ = state;
  if (state == Thread::State::Ready) make_ready(thread);
  if (keep_turn) move_to_front(thread);
  core_.switch_to(pick_next());
  // The balancer may have sent the thread elsewhere meanwhile.
  thread.scheduler_->finish_switch();
  thread.charge_to(account);
}

Fiber& Scheduler::pick_next() {
  if (running_ != nullptr && kernel_.observer() != nullptr) {
    kernel_.observer()->core_ran(core_.tile(), running_->identity(), running_since_, core_.now());
  }
  if (running_ != nullptr) running_->last_burst_ = core_.now() - running_since_;
  running_since_ = core_.now();
  slot_end_ = never;
  set_timer();
  slot_extended_ = false;
  running_ = nullptr;
  if (ready_.empty()) return idle_;

  Thread& next = has_priorities_ && ready_.size() > 1 ? first_in_rank() : ready_.first_in_turn();
  if (&next != &ready_.first_in_turn() && !dedicated_)
    ++Claims::stats_of(priority_of(next), kernel_.stats()).queue_jumps;
  running_ = &next;
  ready_.erase(next);
  ++kernel_.stats().switches;
  if (Histograms* histograms = kernel_.histograms(running_->application());
      histograms != nullptr && !dedicated_) {
    histograms->ready_queue.add(core_.now() - running_->ready_since_);
  }
  running_->state_ = Thread::State::Running;
  return running_->fiber_;
}

// The slot starts after the switch, so that a thread gets on however short the slot is.
void Scheduler::finish_switch() {
  const Costs& costs = kernel_.costs();
  core_.execute(std::exchange(in_handler_, false) ? costs.switch_from_handler_cycles()
                                                  : costs.switch_cycles);
  kernel_.report_core(*this, true);
  if (ready_.empty() || dedicated_) return;
  slot_end_ = core_.now() + kernel_.timeslot_cycles();
  set_timer();
}

void Scheduler::set_timer() {
  core_.set_timer(std::min(slot_end_, sleepers_.empty() ? never : sleepers_.top().first));
}

}  // namespace subutai::guest
