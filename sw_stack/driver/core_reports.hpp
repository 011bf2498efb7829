#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "sw_stack/driver/driver.hpp"

namespace subutai::guest {

/// The kernel's half of the queue optimizer. Each unit at which one of a core's threads waits for a
/// mutex is told when that core takes up other work, and when it has none again.
class CoreReports final : public DriverListener {
 public:
  CoreReports(Kernel& kernel, Driver& driver) : driver_(driver), units_(kernel.core_count()) {}

  /// The request itself tells the unit that the core is free, so it needs no report.
  void sent(Thread& self, const UnitRequest& request) override {
    if (request.answer() != sync_unit::Answer::WithMutex) return;
    auto& units = units_[index(self.core().tile())];
    auto unit = std::ranges::find(units, request.tile, &Unit::tile);
    if (unit == units.end()) unit = units.insert(unit, {request.tile});
    ++unit->waiters;
    unit->believes_busy = false;
  }

  void answered(TileId core, const UnitRequest& request) override {
    if (request.answer() != sync_unit::Answer::WithMutex) return;
    auto& units = units_[index(core)];
    const auto unit = std::ranges::find(units, request.tile, &Unit::tile);
    if (--unit->waiters == 0) units.erase(unit);
  }

  void resumed(Thread& self, const UnitRequest& /*request*/) override { report(self.core(), true); }

  bool watches_cores() const override { return true; }
  bool core_changed(Scheduler& scheduler, bool busy) override {
    return report(scheduler.core(), busy);
  }

 private:
  /// A unit at which threads of the core wait.
  struct Unit {
    TileId tile{};
    std::uint32_t waiters = 0;
    bool believes_busy = false;
  };

  /// Runs on `core`, with interrupts off. Returns whether it sent anything, which takes time.
  bool report(models::Core& core, bool busy) {
    bool took_time = false;
    for (Unit& unit : units_[index(core.tile())]) {
      if (std::exchange(unit.believes_busy, busy) == busy) continue;
      driver_.post_from_kernel(core,
                               {sync_unit::MessageType::CoreState, unit.tile, {}, busy ? 1U : 0U});
      took_time = true;
    }
    return took_time;
  }

  Driver& driver_;
  std::vector<std::vector<Unit>> units_;  // By core.
};

}  // namespace subutai::guest
