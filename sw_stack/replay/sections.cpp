// The replay of critical sections: in the order that the guard allows, on whichever thread the back
// end chooses.

#include "sw_stack/replay/replayer.hpp"

namespace subutai::guest {

using traces::Acquisition;

void Replayer::lock(Acquisition section) {
  await_turn(section);
  call_queued_ = acquire(section.object);
  yield_to_added_locks(section.object);
  traced_->held.push_back(section);
}

void Replayer::rw_lock(Acquisition section, bool exclusive) {
  await_turn(section, exclusive);
  blocked_by({exclusive ? Obstacle::Kind::Readers : Obstacle::Kind::Writer, section.object},
             [&] { app_.pthreads.rw_lock(*actor_, section.object, exclusive); });
  traced_->held.push_back(section);
}

bool Replayer::acquire(ObjectIndex mutex) {
  bool queued = false;
  blocked_by({Obstacle::Kind::Mutex, mutex}, [&] { queued = app_.pthreads.lock(*actor_, mutex); });
  return queued;
}

void Replayer::delegate(ObjectIndex mutex, const auto& body) {
  Thread& client = *actor_;
  obstacle_ = {Obstacle::Kind::Mutex, mutex};
  app_.pthreads.delegate(client, mutex, [&](Thread& executor, bool contended) {
    obstacle_ = {};
    call_queued_ = contended;
    actor_ = &executor;
    const Account before = executor.charge_to(Account::Sync);
    body();
    executor.charge_to(before);
    actor_ = &client;
  });
}

// The events from a lock to its unlock are the section, wherever it runs.
void Replayer::delegate_section(traces::Event lock) {
  const ObjectIndex mutex = lock.operand();
  const traces::Event unlock(traces::Op::Unlock, mutex);
  await_turn({mutex, lock.rank()});
  delegate(mutex, [&] {
    yield_to_added_locks(mutex);
    traced_->held.push_back({mutex, lock.rank()});
    record(lock);
    touch_shared_lines(mutex);
    app_.finish_use(*actor_, mutex);
    for (++traced_->step;; ++traced_->step) {
      const traces::Event event = *traced_->cursor.next();
      if (event == unlock) break;
      replay(event);
    }
    follow_marks();
    end_section(mutex);
    traced_->call_begin = actor_->now();
  });
  record(unlock);
  app_.finish_use(*actor_, mutex);
}

void Replayer::await_turn(Acquisition section, bool exclusive) {
  if (must_stall(section)) {
    ++stats_.guard_stalls;
    app_.guard.expect(*traced_, section);
    stall({Obstacle::Kind::Turn, section.object, section.rank});
  }
  if (app_.guard.stalls_unranked_holders() &&
      (exclusive || app_.pthreads.entry(section.object).owner != nullptr))
    app_.guard.resume_holders_of(section.object);
}

// The guard does not hold up a thread whose unranked lock another already waits for.
bool Replayer::must_stall(Acquisition section) const {
  return app_.guard.applies(traced_->program, traced_->cursor.position()) &&
         !app_.guard.may_start(section) &&
         std::ranges::none_of(traced_->held, [&](Acquisition outer) {
           return outer.rank == traces::unranked && app_.pthreads.entry(outer.object).waiting > 0;
         });
}

// A wait returns with its mutex, whether or not it is this section's turn.
void Replayer::retake_in_turn(Acquisition section) {
  if (must_stall(section)) {
    const Cycles begin = actor_->now();
    stats_.added_calls += 2;
    app_.pthreads.unlock(*actor_, section.object);
    await_turn(section);
    acquire(section.object);
    traced_->call_stalled = actor_->now() - begin;
  }
  yield_to_added_locks(section.object);
  traced_->held.push_back(section);
}

// No section may start ahead of an added lock: it could block until the sender has gone on.
void Replayer::yield_to_added_locks(ObjectIndex mutex) {
  while (app_.signals.has_added_lock(mutex)) {
    stats_.added_calls += 2;
    app_.pthreads.unlock(*actor_, mutex);
    if (app_.signals.has_added_lock(mutex)) {
      app_.signals.expect_after_added_lock(*traced_);
      stall({Obstacle::Kind::AddedLock, mutex});
    }
    acquire(mutex);
  }
}

void Replayer::end_section(ObjectIndex lock) {
  std::vector<Acquisition>& held = traced_->held;
  const auto section =
      std::find_if(held.rbegin(), held.rend(), [&](Acquisition one) { return one.object == lock; });
  app_.guard.end_section(*section);
  held.erase(std::next(section).base());
}

// A waiter that has let go of the mutex may not be in the condition's queue yet, and would miss the
// signal. It is there for sure once any thread owns the mutex, so the sender takes it if none does.
void Replayer::publish_without_mutex(const SignalMark& mark) {
  const auto publish = [&] {
    app_.signals.publish(mark.subject);
    app_.signals.end_added_lock(mark.mutex);
  };
  if (!app_.signals.is_awaited(mark.subject) || app_.pthreads.entry(mark.mutex).owner != nullptr) {
    ++stats_.published_at_signal;
    app_.signals.publish(mark.subject);
  } else {
    ++stats_.published_under_added_lock;
    stats_.added_calls += 2;
    app_.signals.begin_added_lock(mark.mutex);
    if (app_.pthreads.delegates(mark.mutex)) {
      delegate(mark.mutex, publish);
    } else {
      acquire(mark.mutex);
      publish();
      app_.pthreads.unlock(*actor_, mark.mutex);
    }
  }
  app_.finish_use(*actor_, mark.mutex);
}

void Replayer::touch_shared_lines(ObjectIndex mutex) {
  const std::uint32_t lines = params_.replay.critical_section_lines;
  if (lines == 0 || app_.neoconditions.affects(mutex)) return;
  const Account before = actor_->charge_to(Account::Memory);
  for (std::uint32_t line = 0; line < lines; ++line) {
    const Address address = app_.data_of(mutex) + line * models::line_bytes;
    actor_->store(address, actor_->load(address) + 1);
  }
  actor_->charge_to(before);
}

}  // namespace subutai::guest
