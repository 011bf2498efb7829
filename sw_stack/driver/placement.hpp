#pragma once

#include "sw_stack/driver/driver.hpp"
#include "sw_stack/driver/holdings.hpp"
#include "sw_stack/driver/stats.hpp"

namespace subutai::guest {

/// An object's control entry in a sync unit, or the reason why it has none.
struct Allocation {
  sync_unit::ObjectId id{};
  Fallback fallback = Fallback::None;
  /// Where it lives or, after a fallback, the first tile that refused it.
  std::optional<TileId> tile{};
  std::uint32_t reserved_entries = 0;
  std::uint32_t application = 0;

  bool in_hardware() const { return tile && fallback == Fallback::None; }
};

/// Counts a thread as wanting a queue entry, until it goes on or is killed.
class QueueDemand {
 public:
  explicit QueueDemand(Gauge& entries) : entries_(entries) { entries_.raise(); }
  QueueDemand(const QueueDemand&) = delete;
  QueueDemand& operator=(const QueueDemand&) = delete;
  ~QueueDemand() { entries_.lower(); }

 private:
  Gauge& entries_;
};

/// Chooses a sync unit for each object, and keeps count of what each unit was asked for.
class Placement {
 public:
  Placement(Kernel& kernel, Driver& driver, const PlacementParams& params,
            std::span<TileDemand> demand);

  /// For a mutex or a barrier: tries the policy's tile, then the next few.
  Allocation allocate(Thread& self, const std::string& name, const UnitRequest& request);
  /// The same for an object that also works well in software, so a refusal is not counted as a
  /// fallback.
  Allocation try_to_allocate(Thread& self, const std::string& name, const UnitRequest& request);
  /// Tries `request.tile` only.
  Allocation allocate_exactly(Thread& self, const std::string& name, const UnitRequest& request);
  /// For an object that no unit can hold, so that none is asked.
  Allocation fall_back(const std::string& name, Fallback reason);
  void release(Thread& self, const Allocation& allocation);
  /// For an entry that its unit has taken back.
  void forget(const Allocation& allocation);

  QueueDemand queue_demand(TileId tile) { return QueueDemand(demand_[index(tile)].queue_entries); }

 private:
  std::size_t first_choice(Thread& self) const;
  Allocation search(Thread& self, const std::string& name, UnitRequest request);
  Allocation request_entry(Thread& self, const UnitRequest& request);
  /// Counts the outcome. Throws if it is a fallback and the configuration allows none.
  Allocation record(const std::string& name, const Allocation& allocation);

  Driver& driver_;
  const PlacementParams& params_;
  const std::vector<TileId>& tiles_;
  std::span<TileDemand> demand_;
  Holdings& holdings_;
  Address objects_placed_;
};

/// The cause in words, and the setting that would help if there is one.
std::string_view explain(Fallback reason);

}  // namespace subutai::guest
