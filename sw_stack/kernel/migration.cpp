// Moving a thread to another core, at its own wish or the balancer's. Only the registers travel;
// the working set follows miss by miss.

#include "sw_stack/kernel/kernel.hpp"

namespace subutai::guest {

void Kernel::migrate(Thread& self, TileId target) {
  ensure(is_open(index(target)), "a thread migrates only to a core that applications may use");
  self.execute(costs_.system_call_cycles);
  move(self, target);
}

void Kernel::move(Thread& self, TileId target) {
  self.core().drain_stores();
  if (self.core().tile() != target)
    self.scheduler().move_running_thread(schedulers_[index(target)]);
}

bool Kernel::confine(Thread& thread, std::span<const TileId> cores) {
  if (thread.pinned_by_settings_) return false;
  if (cores.empty()) {
    thread.pinned_to_.reset();
    return false;
  }
  const bool may_stay = thread.placed() && std::ranges::count(cores, thread.core().tile()) > 0;
  thread.pinned_to_ = may_stay ? thread.core().tile() : balancer_.best_of(cores, thread);
  return thread.placed() && !may_stay;
}

void Kernel::thread_left(Scheduler& from, Thread& thread) {
  ++stats_.migrations;
  balancer_.remove(thread, from.core().tile());
  balancer_.add(thread, thread.core().tile());
  records_[index(thread.id())].parts_missing = 1 + drivers_.fence(from, thread);
  send(from, Ipi::Arrive, thread);
}

void Kernel::part_arrived(Thread& thread) {
  if (--records_[index(thread.id())].parts_missing == 0)
    thread.scheduler().finish_migration(thread);
}

void Scheduler::move_running_thread(Scheduler& target) {
  Thread& thread = *threads_.running;
  const Account before = thread.charge_to(Account::Scheduler);
  send_to(target, thread);
  // Under a free kernel the thread is already in the target's queue. That is safe, since the target
  // cannot run before this core has switched away.
  core_.switch_to(pick_next());
  thread.scheduler_->finish_switch();
  thread.charge_to(before);
  thread.exit_if_killed();
}

void Scheduler::balance() {
  const auto move = balancer_->find_move(threads_, core_.now() - running_since_);
  if (!move) return;
  threads_.ready.erase(*move->thread);
  if (threads_.ready.empty()) {
    threads_.slot_end = never;
    set_timer();
  }
  send_to(*move->target, *move->thread);
}

void Scheduler::send_to(Scheduler& target, Thread& thread) {
  ++target.incoming_;
  thread.state_ = Thread::State::Moving;
  core_.execute(costs_.switch_cycles);
  thread.scheduler_ = &target;
  thread.core_ = &target.core_;
  thread.misses_at_arrival_ = thread.data_misses;
  kernel_.thread_left(*this, thread);
}

void Scheduler::finish_migration(Thread& arrived) {
  --incoming_;
  make_ready(arrived);
}

}  // namespace subutai::guest
