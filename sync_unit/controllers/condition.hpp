#pragma once

#include "sync_unit/controllers/mutex.hpp"

namespace subutai::sync_unit {

/// Condition variables. Each shares a scratchpad with its mutex, so a waiter that is signalled
/// moves to the mutex's queue without waking. A request's value is the address of that mutex.
class ConditionController final : public Controller {
 public:
  ConditionController(Datapath& datapath, ControlEntries& entries, MutexController& mutexes)
      : Controller(datapath, entries), mutexes_(mutexes), mutex_ids_(datapath.layout) {}

  void allocate(const Request& request);
  void wait(const Request& request);
  void signal(const Request& request);
  void broadcast(const Request& request);

  bool accepts_value(const Request& request) const override;

 private:
  Ends grant_to_first_waiter(Pointer condition, Ends waiters, Pointer mutex);

  MutexController& mutexes_;
  PerEntry<ObjectId> mutex_ids_;
};

}  // namespace subutai::sync_unit
