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

/// Requests are served in order of arrival, so the reply shows that all earlier ones are done.
inline void fence(StateMachine& unit, const Request& request) {
  unit.datapath().reply(MessageType::Fenced, request.caller);
}

}  // namespace subutai::sync_unit
