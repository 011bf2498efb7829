#pragma once

#include "sync_unit/controllers/controller.hpp"

namespace subutai::sync_unit {

/// Locations, which are ordered read-write locks. The thesis's unit does not have them.
///
/// The queue holds the location's handles in the order of their turns. The handles that share a
/// turn form a slot. The data word counts those of the current slot that have not yet released.
class LocationController final : public Controller {
 public:
  using Controller::Controller;

  void allocate(const Request& request);
  void insert_handle(const Request& request);
  void start(const Request& request);
  void acquire_handle(const Request& request);
  void release_handle(const Request& request);

 private:
  void offer_next_slot(Pointer location);
};

}  // namespace subutai::sync_unit
