#include "models/core.hpp"

#include <utility>

namespace subutai::models {

void Core::boot(Fiber& fiber) {
  running_ = &fiber;
  wheel_.schedule_in(resume_, 0);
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
  running_->suspend();
}

void Core::wait_for_any_line(std::uint64_t seen) {
  if (changes_ != seen || interrupt_pending()) return;
  interruptible_ = watching_line_ = watching_all_lines_ = true;
  running_->suspend();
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
  // An alarm that is still due stays raised, or a run of switches could put it off for ever.
  if (timer_expired_ && due <= now()) return;
  timer_expired_ = false;
  if (due == never) {
    wheel_.cancel(timer_);
  } else if (due != timer_.due()) {
    wheel_.schedule_at(timer_, std::max(due, now()));
  }
}

void Core::expire_timer() {
  timer_expired_ = true;
  raise_interrupt();
}

void Core::receive(const noc::Packet& packet) {
  ReceivedMessage received{packet.source.endpoint, now(), packet.body<noc::ShortMessage>()};
  received.message.mesh_cycles += now() - packet.created;
  inbox_.push(received);
  raise_interrupt();
}

void Core::raise_interrupt() {
  if (!interruptible_) return;
  wheel_.cancel(resume_);
  resume();
}

}  // namespace subutai::models
