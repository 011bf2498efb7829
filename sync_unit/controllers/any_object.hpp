#pragma once

// The requests that belong to no one kind of object.

#include "sync_unit/state_machine.hpp"

namespace subutai::sync_unit {

/// A Free can overtake another tile's Unlock, so it only marks the object. The state machine then
/// frees it after the first request, this one included, that leaves it unused.
inline void free_object(StateMachine& unit, const Request& request) {
  ControlEntries::Status& status = unit.entries().status(request.object);
  status.free_pending = true;
  status.controller->free_requested(request.object);
}

/// Revoke is ours, for the objects of a process that has exited. The waiters get StaleId.
inline void revoke_object(StateMachine& unit, const Request& request) {
  ControlEntries::Status& status = unit.entries().status(request.object);
  status.free_pending = true;
  status.controller->revoke(request.object);
}

/// Cancel is ours, for timed and interrupted waits. It has no reply of its own: the waiting request
/// gets exactly one, which is Cancelled or, if the Cancel came too late, the grant.
inline void cancel_wait(StateMachine& unit, const Request& request) {
  unit.entries().status(request.object).controller->cancel(request);
}

/// Requests are served in order of arrival, so the reply shows that all earlier ones are done.
inline void fence(StateMachine& unit, const Request& request) {
  unit.datapath().reply(MessageType::Fenced, request.caller);
}

}  // namespace subutai::sync_unit
