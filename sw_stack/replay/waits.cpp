// The replay of waits on conditions and semaphores. The back end wakes whichever waiter it likes,
// while the recording names one. A correct program works whichever wakes, so the two trade places.

#include "sw_stack/replay/replayer.hpp"

namespace subutai::guest {

// The woken thread must hold the same locks as the waiter: none, or just the wait's mutex.
bool Replayer::trade_places_with_one_of(auto&& waiters) {
  if (!traced_->pool || !traced_->held.empty()) return false;
  for (TraceThread& waiter : waiters) {
    Replayer& other = *waiter.runner;
    const bool on_condition = open_wait_.kind != Obstacle::Kind::None;
    if (waiter.pool != traced_->pool || !waiter.held.empty() ||
        (on_condition && other.wait().mutex != wait().mutex))
      continue;
    ++stats_.places_traded;
    kernel_.exchange_identities(own_thread_, other.own_thread_);
    std::swap(traced_->runner, other.traced_->runner);
    std::swap(traced_, other.traced_);
    return true;
  }
  return false;
}

// Marks come before the event's own call: any later, and a wake-up could be lost.
void Replayer::follow_marks() {
  while (const SignalMark* mark = app_.signals.take_mark(*traced_)) {
    switch (mark->kind) {
      case SignalMark::Kind::PublishAtUnlock:
        ++stats_.published_at_unlock;
        app_.signals.publish(mark->subject);
        break;
      case SignalMark::Kind::PublishAtSignal:
        ++stats_.published_at_signal;
        app_.signals.publish(mark->subject);
        break;
      case SignalMark::Kind::PublishWithoutMutex:
        publish_without_mutex(*mark);
        break;
      case SignalMark::Kind::Send:
        app_.signals.mark_sent(mark->subject);
        break;
    }
  }
}

void Replayer::cond_wait(ObjectIndex condition, std::size_t wait_index) {
  traced_->wait = wait_index;
  end_section(wait().mutex);
  const bool neo = app_.neoconditions.affects(condition);
  for (bool waited = false;; waited = true) {
    // The number comes first, or a signal just after the test would be lost.
    const Word sequence = neo ? app_.pthreads.neocondition(condition).sequence(*actor_) : 0;
    if (test_predicate()) {
      if (!waited) ++stats_.waits_skipped;
      break;
    }
    open_wait_ = {wait().recorded ? Obstacle::Kind::Signal : Obstacle::Kind::Variable, condition};
    wait_once(condition, sequence);
  }
  open_wait_ = {};
  retake_in_turn({wait().mutex, wait().rank});
}

bool Replayer::test_predicate() {
  if (wait().recorded) return app_.signals.published(traced_->wait);
  return static_cast<std::int64_t>(actor_->load(app_.data_of(wait().variable))) >= wait().threshold;
}

bool Replayer::predicate_holds() const {
  return wait().recorded ? app_.signals.published(traced_->wait)
                         : app_.value_of(wait().variable) >= wait().threshold;
}

void Replayer::wait_once(ObjectIndex condition, Word sequence) {
  Pthreads& pthreads = app_.pthreads;
  Signals& signals = app_.signals;
  const ObjectIndex mutex = wait().mutex;
  std::uint64_t ticket = wait().recorded ? signals.enter_wait(*traced_) : 0;
  if (app_.neoconditions.affects(condition)) {
    // With no mutex to order the waiters, a signal on its way may still reach a latecomer first.
    if (pthreads.neocondition(condition).notifies_late()) ticket = 0;
    pthreads.unlock(*actor_, mutex);
    blocked_by(open_wait_, [&] { pthreads.neo_wait(*actor_, condition, sequence); });
    acquire(mutex);
  } else {
    blocked_by(open_wait_, [&] { pthreads.cond_wait(*actor_, condition, mutex); });
  }
  if (!wait().recorded) return;

  const bool must_pass_on = !signals.sent(traced_->wait) &&
                            !trade_places_with_one_of(signals.owed_waiters(condition)) &&
                            signals.may_have_taken_wakeup(condition, ticket);
  Signals::leave_wait(*traced_);
  if (!must_pass_on) return;
  ++stats_.signals_passed_on;
  stats_.added_calls += 2;  // The signal, and the wait that follows it.
  pthreads.cond_notify(*actor_, condition, false);
}

void Replayer::sem_wait(traces::Acquisition wait) {
  const ObjectIndex semaphore = wait.object;
  PermitOrder* order = app_.permit_orders[semaphore].get();
  if (order == nullptr) {
    return blocked_by({Obstacle::Kind::Permit, semaphore},
                      [&] { app_.pthreads.sem_wait(*actor_, semaphore); });
  }
  traced_->permit = wait.rank;
  // A thread that is not due stays out while there are permits for threads that have yet to come.
  const bool would_take_anothers =
      !order->is_due(*traced_) &&
      app_.pthreads.departures_due(semaphore) > app_.pthreads.entry(semaphore).waiting;
  if (!order->has_set_aside() && !would_take_anothers && wait_for_own_permit(semaphore, *order))
    return;
  if (!order->is_due(*traced_)) {
    ++stats_.permit_stalls;
    order->expect(*traced_);
    stall({Obstacle::Kind::PermitTurn, semaphore, traced_->permit});
  }
  if (order->has_set_aside()) return order->take_set_aside();
  wait_for_own_permit(semaphore, *order);
}

// False if the permit was another's, and has been put where that one will find it.
bool Replayer::wait_for_own_permit(ObjectIndex semaphore, PermitOrder& order) {
  order.enter(*traced_);
  blocked_by({Obstacle::Kind::Permit, semaphore},
             [&] { app_.pthreads.sem_wait(*actor_, semaphore); });
  const bool is_own = order.is_due(*traced_) || trade_places_with_one_of(order.due_inside());
  PermitOrder::leave(*traced_);
  if (is_own) return true;
  if (auto due = order.due_inside(); due.begin() == due.end()) {
    order.set_aside();
  } else {
    stats_.added_calls += 2;  // The post, and the wait that follows it.
    app_.pthreads.sem_post(*actor_, semaphore);
  }
  return false;
}

}  // namespace subutai::guest
