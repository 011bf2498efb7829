// Mutexes, and the conditions that hand their waiters to them.

#include <utility>

#include "sim/errors.hpp"
#include "sync_unit/state_machine.hpp"

namespace subutai::sync_unit {

using enum MessageType;

void StateMachine::lock(Pointer mutex, Requester caller) {
  busy_cores_.reset(index(core_of(caller)));
  if (!is_owned(mutex)) {
    set_owner(mutex, caller);
    reply(Granted, caller);
  } else if (claim_unreserved_entry(caller)) {
    queues_.enqueue(mutex, caller);
  }
}

void StateMachine::unlock(Pointer mutex) {
  const Ends waiters = queues_.ends(mutex);
  if (waiters.empty()) return set_owner(mutex, Requester{});
  ++unreserved_free_entries_;
  const Requester next = queues_.first_waiter(waiters);
  if (params_.queue_optimizer && grant_out_of_order(mutex, waiters, next)) return;
  reply(Granted, next, {}, after_queueing);
  set_owner(mutex, next);
  queues_.dequeue(mutex, waiters);
}

// Beyond the thesis. An Unlock has no reply, so software cannot learn when a refused Lock should be
// sent again, and would have to poll.
void StateMachine::lock_or_stand_by(Pointer mutex, Requester caller) {
  Status& flags = status(mutex);
  if (!flags.owned || unreserved_free_entries_ > 0) return lock(mutex, caller);
  ensure(flags.standby == Requester{}, "two threads stood by for one mutex");
  busy_cores_.reset(index(core_of(caller)));
  ++steps_;  // Writes the register.
  flags.standby = caller;
}

// Each release frees the mutex or a queue entry, and the standby takes it before any other request
// can. So it never depends on the waiters of other objects.
void StateMachine::admit_standby(Pointer mutex) {
  Status& flags = status(mutex);
  if (flags.standby == Requester{} || (flags.owned && unreserved_free_entries_ == 0)) return;
  const Requester waiter = std::exchange(flags.standby, {});
  if (flags.owned) {
    --unreserved_free_entries_;
    queues_.enqueue(mutex, waiter);
  } else {
    reply(Granted, waiter, {}, after_queueing);
    set_owner(mutex, waiter);
  }
}

// Looks for a waiter whose core is free. After too many such grants, everyone who is waiting by
// then is served in order, which bounds how often any one is passed over.
bool StateMachine::grant_out_of_order(Pointer mutex, Ends waiters, Requester first) {
  Status& flags = status(mutex);
  if (flags.in_order_until != nil) {
    if (flags.in_order_until == waiters.head) flags.in_order_until = nil;
    return false;
  }
  if (waiters.head == waiters.tail) flags.pass_overs = 0;
  if (!busy_cores_[index(core_of(first))]) return false;
  for (Pointer entry = waiters.head; entry != waiters.tail;) {
    entry = queues_.successor(entry);
    const Requester waiter = queues_.waiter_at(entry);
    if (busy_cores_[index(core_of(waiter))]) continue;
    reply(Granted, waiter, {}, after_queueing);
    set_owner(mutex, waiter);
    const Ends rest = queues_.remove(mutex, waiters, entry);
    ++extension_stats_.grants_out_of_order;
    if (++flags.pass_overs == params_.max_pass_overs) {
      flags.pass_overs = 0;
      flags.in_order_until = rest.tail;
    }
    return true;
  }
  return false;
}

// The mutex has moved back to software. Granting it to each waiter in turn would only delay them.
void StateMachine::turn_waiters_away(Pointer mutex) {
  for (Ends waiters = queues_.ends(mutex); !waiters.empty();
       waiters = queues_.dequeue(mutex, waiters)) {
    reply(StaleId, queues_.first_waiter(waiters));
    ++unreserved_free_entries_;
  }
  if (const Requester waiter = std::exchange(status(mutex).standby, {}); waiter != Requester{})
    reply(StaleId, waiter);
}

void StateMachine::condition_wait(Pointer condition, Pointer mutex, Requester caller) {
  busy_cores_.reset(index(core_of(caller)));
  if (!claim_unreserved_entry(caller)) return;
  queues_.enqueue(condition, caller);
  ++steps_;  // Passes on to the Unlock state, as in the thesis's Table 4.2.
  unlock(mutex);
}

void StateMachine::signal(Pointer condition, Pointer mutex) {
  const Ends waiters = queues_.ends(condition);
  if (waiters.empty()) return;
  if (is_owned(mutex)) {
    const Requester waiter = queues_.first_waiter(waiters);
    queues_.dequeue(condition, waiters);
    ++steps_;  // Passes on to the mutex's queue. Table 4.2 has such a step in Signal's worst case.
    queues_.enqueue(mutex, waiter);
  } else {
    hand_mutex_to_first_waiter(condition, waiters, mutex);
  }
}

void StateMachine::broadcast(Pointer condition, Pointer mutex) {
  Ends waiters = queues_.ends(condition);
  if (waiters.empty()) return;
  if (!is_owned(mutex)) waiters = hand_mutex_to_first_waiter(condition, waiters, mutex);
  if (!waiters.empty()) queues_.splice(condition, waiters, mutex);
}

Ends StateMachine::hand_mutex_to_first_waiter(Pointer condition, Ends waiters, Pointer mutex) {
  const Requester waiter = queues_.first_waiter(waiters);
  const Ends rest = queues_.dequeue(condition, waiters);
  ++unreserved_free_entries_;
  set_owner(mutex, waiter);
  reply(Granted, waiter);
  return rest;
}

void StateMachine::set_owner(Pointer mutex, Requester owner) {
  scratchpad_.write(data_word(mutex), index(owner));
  status(mutex).owned = owner != Requester{};
}

}  // namespace subutai::sync_unit
