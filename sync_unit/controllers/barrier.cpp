#include "sync_unit/controllers/barrier.hpp"

#include <utility>

namespace subutai::sync_unit {

BarrierController::BarrierController(Datapath& datapath, ControlEntries& entries,
                                     BarrierPolicies policies)
    : Controller(datapath, entries), policies_(std::move(policies)), release_(datapath.layout) {}

void BarrierController::allocate(const Request& request) {
  allocate_with(*policies_.unicast, request);
}

void BarrierController::allocate_multicast(const Request& request) {
  allocate_with(*policies_.multicast, request);
}

// Read the data. The last thread releases the barrier; any other writes the data back and waits.
void BarrierController::wait(const Request& request) {
  const Layout& layout = datapath_.layout;
  const Pointer barrier = request.object;
  const Word data = datapath_.read_data(barrier);
  const Arrival arrival{request.id, barrier, request.caller, layout.high_half(data) + 1,
                        layout.low_half(data)};
  if (arrival.is_last()) {
    release_[barrier]->release(arrival);
  } else {
    datapath_.write_data(barrier, layout.halves(arrival.arrived, arrival.count));
    release_[barrier]->hold(arrival);
  }
  for (const auto& listener : policies_.listeners) listener->arrived(arrival);
}

void BarrierController::allocate_with(ReleasePolicy& release, const Request& request) {
  const auto barrier = entries_.allocate(request, *this, datapath_.layout.halves(0, request.value));
  if (!barrier) return;
  release_[*barrier] = &release;
  release.reset(*barrier);
  for (const auto& listener : policies_.listeners) listener->reset(*barrier);
}

}  // namespace subutai::sync_unit
