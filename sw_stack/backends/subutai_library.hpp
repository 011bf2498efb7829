#pragma once

#include "sw_stack/backends/overflow.hpp"
#include "sw_stack/backends/registry.hpp"
#include "sw_stack/driver/placement.hpp"

namespace subutai::guest {

/// What all objects of the `subutai` back end share.
struct SubutaiLibrary {
  SubutaiLibrary(Backends& backends, std::string_view backend)
      : name(backend),
        params(backends.params()),
        unit(backends.kernel().machine().unit),
        costs(params.costs_of(backend)),
        futex_costs(backends.software_costs()),
        futex(backends.futex()),
        futex_backend(backends.software()),
        heap(backends.kernel().heap()),
        stats(backends.placement_stats()),
        driver(backends.kernel(), params.driver, costs),
        placement(backends.kernel(), driver, params.placement, stats.demand),
        standby_queue(backends),
        last_found_in_hardware(backends.kernel().thread_count()) {}

  std::string_view name;
  const LibraryParams& params;
  const sync_unit::UnitParams& unit;
  Costs costs;
  Costs futex_costs;
  Futex& futex;
  Backend& futex_backend;
  Heap& heap;
  PlacementStats& stats;
  Driver driver;
  Placement placement;
  StandbyQueue standby_queue;
  PerThread<const Mutex*> last_found_in_hardware;  ///< The adaptive mutex that it last found there.

  /// The reply is Granted or StaleId. `line` is the mutex's: its second word is the tail of the
  /// refused threads' queue.
  sync_unit::Message lock(Thread& self, sync_unit::ObjectId id, Address line) {
    UnitRequest request{sync_unit::MessageType::Lock, driver.layout().tile_of(id), id};
    Gauge& demand = placement.queue_demand(request.tile);
    demand.raise();
    sync_unit::Message reply = driver.call(self, request);
    if (reply.type == sync_unit::MessageType::NoQueueEntry) {
      request.value = sync_unit::may_stand_by;
      standby_queue.take_turn(self, field(line, 1), [&] { reply = driver.call(self, request); });
    }
    demand.lower();
    return reply;
  }

  void unlock(Thread& self, sync_unit::ObjectId id) {
    driver.post(self, {sync_unit::MessageType::Unlock, driver.layout().tile_of(id), id});
  }
};

/// The mutex of `sync.placement=on_contention`.
std::unique_ptr<Mutex> make_adaptive_mutex(SubutaiLibrary& library, const ObjectSpec& spec);

}  // namespace subutai::guest
