#pragma once

#include "sync_unit/control_entries.hpp"
#include "sync_unit/datapath.hpp"

namespace subutai::sync_unit {

/// Serves the requests to one kind of object, each in a function that request_table.cpp names.
/// It sets up its own state for an entry when it allocates that entry.
class Controller {
 public:
  Controller(Datapath& datapath, ControlEntries& entries)
      : datapath_(datapath), queues_(datapath.queues), entries_(entries) {}
  Controller(const Controller&) = delete;
  Controller& operator=(const Controller&) = delete;
  virtual ~Controller() = default;

  /// An object with an owner is neither freed nor reclaimed. The test must cost no access.
  virtual bool has_owner(Pointer /*object*/) const { return false; }
  /// A Free has come for the object.
  virtual void free_requested(Pointer /*object*/) {}
  /// Whether the value of an external request fits the object. The id has been checked already.
  virtual bool accepts_value(const Request& /*request*/) const { return true; }
  /// Leaves the object without waiters and without an owner.
  virtual void revoke(Pointer object) { dismiss_waiters(object); }
  /// For an object whose waiters each claim a queue entry.
  void cancel(const Request& request);

 protected:
  /// Answers every waiter with StaleId.
  void dismiss_waiters(Pointer object);
  /// A Cancel has freed `entry`, which stood behind `previous`.
  virtual void waiter_left(Pointer /*object*/, Pointer /*entry*/, Pointer /*previous*/) {}

  Datapath& datapath_;
  Queues& queues_;
  ControlEntries& entries_;
};

}  // namespace subutai::sync_unit
