#pragma once

#include <bitset>

#include "sync_unit/policies/grant_order.hpp"

namespace subutai::sync_unit {

/// Prefers a waiter whose core has nothing else to run, because it can use the mutex at once.
/// The kernels report their cores' state: see sw_stack/driver/core_reports.hpp.
class QueueOptimizer final : public GrantPolicy {
 public:
  bool prefers(Requester waiter) const override { return !busy_cores_[index(core_of(waiter))]; }
  void note_core_state(TileId core, bool busy) override { busy_cores_[index(core)] = busy; }

 private:
  std::bitset<std::size_t{1} << core_bits> busy_cores_;
};

}  // namespace subutai::sync_unit
