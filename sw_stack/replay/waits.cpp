// The replay of waits on conditions and semaphores. The back end wakes whichever waiter it likes,
// while the recording names one. A correct program works whichever wakes, so the two trade places.

#include "sw_stack/replay/replay.hpp"

namespace subutai::guest {

// The woken thread must hold the same locks as the waiter: none, or just the wait's mutex.
bool Replayer::trade_places_with_one_of(auto&& waiters, bool on_condition) {
  if (!traced_->pool || !traced_->held.empty()) return false;
  for (TraceThread& waiter : waiters) {
    Replayer& other = *waiter.runner;
    if (waiter.pool != traced_->pool || !waiter.held.empty() ||
        (on_condition && other.wait().mutex != wait().mutex))
      continue;
    ++replay_.stats.places_traded;
    kernel_.exchange_identities(own_thread_, other.own_thread_);
    std::swap(traced_->runner, other.traced_->runner);
    std::swap(traced_, other.traced_);
    return true;
  }
  return false;
}

// Marks are noted before the event's own call, since a later note could lose a wake-up.
void Replayer::follow_marks() {
  while (const SignalMark* mark = replay_.signals.take_mark(*traced_)) {
    switch (mark->kind) {
      case SignalMark::Kind::PublishAtUnlock:
        ++replay_.stats.published_at_unlock;
        replay_.signals.publish(mark->subject);
        break;
      case SignalMark::Kind::PublishAtSignal:
        ++replay_.stats.published_at_signal;
        replay_.signals.publish(mark->subject);
        break;
      case SignalMark::Kind::PublishWithoutMutex:
        publish_without_mutex(*mark);
        break;
      case SignalMark::Kind::Send:
        replay_.signals.mark_sent(mark->subject);
        break;
      case SignalMark::Kind::Meet:
        traced_->meeting = mark->subject;
        break;
    }
  }
}

void Replayer::cond_wait(ObjectIndex number, std::size_t wait_index) {
  traced_->wait = wait_index;
  end_section(wait().mutex);
  if (wait().recorded && !replay_.signals.is_broadcast(wait_index)) {
    replay_.doubts.note_job(replay_.signals.sent(wait_index) && replay_.object(number).waiting > 0);
  }
  wait_for_predicate(number);
  retake_in_turn({wait().mutex, wait().rank});
}

// The last thread to come broadcasts and the others wait, whichever of the two each did in the
// recording. Returns the call that this one made.
traces::Op Replayer::meet(traces::Event event) {
  const bool waited_in_recording = event.op() == traces::Op::CondWait;
  traced_->wait = waited_in_recording ? event.value() : *std::exchange(traced_->meeting, {});
  if (waited_in_recording) end_section(wait().mutex);
  const bool is_last = replay_.signals.arrive(traced_->wait);
  if (is_last) {
    ++replay_.stats.published_at_signal;
    Pthreads::cond_notify(*actor_, replay_.object(event.operand()), true);
  } else {
    wait_for_predicate(event.operand());
  }
  if (waited_in_recording) retake_in_turn({wait().mutex, wait().rank});
  return is_last ? traces::Op::CondBroadcast : traces::Op::CondWait;
}

bool Replayer::is_meeting(traces::Event event) const {
  if (event.op() == traces::Op::CondBroadcast) return traced_->meeting.has_value();
  return event.op() == traces::Op::CondWait && replay_.trace.waits[event.value()].recorded &&
         replay_.signals.is_meeting(event.value());
}

void Replayer::wait_for_predicate(ObjectIndex number) {
  SyncObject& condition = replay_.object(number);
  for (bool waited = false;; waited = true) {
    // The sequence number is read before the predicate is tested, so that no signal after the test
    // is lost.
    const Word sequence = condition.neocondition ? Pthreads::neo_sequence(*actor_, condition) : 0;
    if (test_predicate()) {
      if (!waited) ++replay_.stats.waits_skipped;
      break;
    }
    wait_once(number, sequence);
  }
}

const traces::Wait& Replayer::wait() const { return replay_.trace.waits[traced_->wait]; }

bool Replayer::test_predicate() {
  if (wait().recorded) return replay_.signals.published(traced_->wait);
  return static_cast<std::int64_t>(actor_->load(replay_.data_of(wait().variable))) >=
         wait().threshold;
}

bool Replayer::predicate_holds() const {
  return wait().recorded ? replay_.signals.published(traced_->wait)
                         : replay_.value_of(wait().variable) >= wait().threshold;
}

void Replayer::wait_once(ObjectIndex number, Word sequence) {
  RecordedSignals& signals = replay_.signals;
  SyncObject& condition = replay_.object(number);
  SyncObject& mutex = replay_.object(wait().mutex);
  std::uint64_t ticket = wait().recorded ? signals.enter_wait(*traced_) : 0;
  if (condition.neocondition) {
    // With no mutex to order the waiters, a signal on its way may still reach a latecomer first.
    if (condition.as<Neocondition>().notifies_late()) ticket = 0;
    pthreads_.unlock(*actor_, mutex);
    pthreads_.neo_wait(*actor_, condition, sequence);
    pthreads_.lock(*actor_, mutex);
  } else {
    pthreads_.cond_wait(*actor_, condition, mutex);
  }
  if (!wait().recorded) return;

  const bool must_pass_on = !signals.sent(traced_->wait) &&
                            !trade_places_with_one_of(signals.owed_waiters(number), true) &&
                            signals.may_have_taken_wakeup(number, ticket);
  RecordedSignals::leave_wait(*traced_);
  if (!must_pass_on) return;
  ++replay_.stats.signals_passed_on;
  replay_.stats.added_calls += 2;  // The signal, and the wait that follows it.
  Pthreads::cond_notify(*actor_, condition, false);
}

void Replayer::sem_wait(traces::Acquisition wait) {
  SyncObject& semaphore = replay_.object(wait.object);
  PermitOrder* order = replay_.permit_orders[wait.object].get();
  if (order == nullptr) return pthreads_.sem_wait(*actor_, semaphore);
  traced_->permit = wait.rank;
  // A thread that is not due stays out while there are permits for threads that have yet to come.
  const bool would_take_anothers =
      !order->is_due(*traced_) && semaphore.departures_due() > semaphore.waiting;
  if (!order->has_set_aside() && !would_take_anothers && wait_for_own_permit(semaphore, *order))
    return;
  if (!order->is_due(*traced_)) {
    ++replay_.stats.permit_stalls;
    order->expect(*traced_);
    stall({Stall::Rule::PermitOrder, {wait.object, traced_->permit}});
  }
  if (order->has_set_aside()) return order->take_set_aside();
  wait_for_own_permit(semaphore, *order);
}

// False if the permit was another's, and has been put where that one will find it.
bool Replayer::wait_for_own_permit(SyncObject& semaphore, PermitOrder& order) {
  order.enter(*traced_);
  pthreads_.sem_wait(*actor_, semaphore);
  const bool is_own = order.is_due(*traced_) || trade_places_with_one_of(order.due_inside(), false);
  PermitOrder::leave(*traced_);
  if (is_own) return true;
  if (auto due = order.due_inside(); due.begin() == due.end()) {
    order.set_aside();
  } else {
    replay_.stats.added_calls += 2;  // The post, and the wait that follows it.
    Pthreads::sem_post(*actor_, semaphore);
  }
  return false;
}

}  // namespace subutai::guest
