#pragma once

#include <map>
#include <set>
#include <span>
#include <utility>

#include "sw_stack/driver/driver.hpp"
#include "sw_stack/driver/stats.hpp"

namespace subutai::guest {

/// What each process has in the sync units. A process may exit with its objects held and waited
/// for, and the kernel then takes their entries back for the other applications.
class Holdings final : public DriverListener {
 public:
  Holdings(Driver& driver, std::span<TileDemand> demand) : driver_(driver), demand_(demand) {}

  /// The process wants a control entry on that tile, and `reserved` queue entries with it.
  void raise_demand(std::uint32_t application, TileId tile, std::uint32_t reserved);
  void lower_demand(std::uint32_t application, TileId tile, std::uint32_t reserved);

  void allocated(const Thread& thread, const UnitRequest& request, const Delivery& reply) override;
  void process_exited(Scheduler& scheduler, std::uint32_t application) override;

 private:
  struct Holder {
    std::uint32_t application = 0;
    sync_unit::ObjectId id{};
    sync_unit::EntryKind kind{};
  };
  struct Share {
    std::uint64_t control_entries = 0;
    std::uint64_t queue_entries = 0;
  };

  void revoke(Scheduler& scheduler, sync_unit::ObjectId id);

  Driver& driver_;
  std::span<TileDemand> demand_;
  /// Who got each control entry last, by tile and address. A unit drops an id that has gone stale.
  std::map<std::pair<TileId, std::uint32_t>, Holder> holders_;
  std::map<std::pair<std::uint32_t, TileId>, Share> shares_;  // Of the demand, by application.
  std::set<std::uint32_t> exited_;
};

}  // namespace subutai::guest
