#include "models/core.hpp"

#include <algorithm>
#include <utility>

namespace subutai::models {

void Core::boot(Fiber& fiber) {
  running_ = &fiber;
  wheel_.schedule_in(resume_, 0);
}

CoreStats Core::stats() const {
  CoreStats stats = stats_;
  if (idle_since_ != never) stats.idle_cycles += now() - idle_since_;
  if (spinning_since_ != never) stats.spin_cycles += now() - spinning_since_;
  stats.busy_cycles = now() - stats.idle_cycles - stats.spin_cycles;
  return stats;
}

void Core::resume() {
  interruptible_ = watching_line_ = watching_all_lines_ = false;
  do {
    running_->resume();
  } while (std::exchange(switching_, false));
}

void Core::miss_served() {
  last_line_lost_ = false;
  wheel_.schedule_in(resume_, cycles_after_miss_);
}

void Core::wait_for_line(bool interruptible, Cycles deadline) {
  if (last_line_lost_ || (interruptible && interrupt_pending())) return;
  if (deadline != never) wheel_.schedule_at(resume_, std::max(deadline, now()));
  watching_line_ = true;
  interruptible_ = interruptible;
  suspend_spinning();
}

void Core::wait_for_any_line(std::uint64_t seen, Cycles deadline) {
  if (changes_ != seen || interrupt_pending()) return;
  if (deadline != never) wheel_.schedule_at(resume_, std::max(deadline, now()));
  interruptible_ = watching_line_ = watching_all_lines_ = true;
  suspend_spinning();
}

void Core::line_lost(Address line) {
  ++changes_;
  if (line != last_line_ && !watching_all_lines_) return;
  last_line_lost_ = true;
  if (watching_line_) wheel_.schedule_in(resume_, 0);
}

void Core::end_wait() {
  if (interruptible_) wheel_.schedule_in(resume_, 0);
}

void Core::set_timer(Cycles due) {
  // An expired timer stays raised if the new time is due as well. Every context switch sets the
  // timer, so clearing it here would let a series of switches delay the interrupt for ever.
  if (timer_expired_ && due <= now()) return;
  timer_expired_ = false;
  if (due == never) {
    wheel_.cancel(timer_);
  } else if (due != timer_.due()) {
    wheel_.schedule_at(timer_, std::max(due, now()));
  }
}

void Core::expire_timer() {
  ++stats_.timer_interrupts;
  timer_expired_ = true;
  raise_interrupt();
}

void Core::receive(const noc::Packet& packet) {
  ReceivedMessage received{packet.source.endpoint, now(), packet.body<noc::ShortMessage>()};
  received.message.mesh_cycles += now() - packet.created;
  ++stats_.messages_received;
  inbox_.push(received);
  raise_interrupt();
}

void Core::raise_interrupt() {
  if (!interruptible_) return;
  wheel_.cancel(resume_);
  resume();
}

}  // namespace subutai::models
