#pragma once

// TryLock is our request, not the thesis's. It takes a mutex only if that needs no waiting, as
// pthread_mutex_trylock does. It is also the manual's example of how to add a request.

#include "sync_unit/state_machine.hpp"

namespace subutai::sync_unit {

/// Read the owner. If there is none, write it and reply Granted; otherwise reply Busy.
inline void try_lock(StateMachine& unit, const Request& request) {
  auto& mutexes = unit.controller<MutexController>();
  if (mutexes.read_owner(request.object) != nobody)
    return unit.datapath().reply(MessageType::Busy, request.caller);
  mutexes.set_owner(request.object, request.caller);
  unit.datapath().reply(MessageType::Granted, request.caller);
}

}  // namespace subutai::sync_unit
