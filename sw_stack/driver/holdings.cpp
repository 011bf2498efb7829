#include "sw_stack/driver/holdings.hpp"

namespace subutai::guest {

void Holdings::raise_demand(std::uint32_t application, TileId tile, std::uint32_t reserved) {
  Share& share = shares_[{application, tile}];
  ++share.control_entries;
  share.queue_entries += reserved;
  demand_[index(tile)].control_entries.raise();
  demand_[index(tile)].queue_entries.raise(reserved);
}

void Holdings::lower_demand(std::uint32_t application, TileId tile, std::uint32_t reserved) {
  Share& share = shares_[{application, tile}];
  --share.control_entries;
  share.queue_entries -= reserved;
  demand_[index(tile)].control_entries.lower();
  demand_[index(tile)].queue_entries.lower(reserved);
}

// The reply to an allocation may arrive when its process has already gone.
void Holdings::allocated(const Thread& thread, const UnitRequest& request, const Delivery& reply) {
  const sync_unit::ObjectId id = reply.message.id;
  const sync_unit::EntryKind kind = row_of(request.type).kind;
  if (kind == sync_unit::EntryKind::Location) return;  // It keeps its entries for the whole run.
  if (exited_.contains(thread.application())) return revoke(reply.scheduler, id);
  holders_[{request.tile, driver_.layout().address_of(id)}] = {thread.application(), id, kind};
}

// Conditions go first. Otherwise a Signal that is still on its way could pass a waiter on to a
// mutex entry that another process has taken meanwhile.
void Holdings::process_exited(Scheduler& scheduler, std::uint32_t application) {
  exited_.insert(application);
  for (const bool conditions : {true, false}) {
    for (const auto& [entry, holder] : holders_) {
      if (holder.application == application &&
          (holder.kind == sync_unit::EntryKind::Condition) == conditions)
        revoke(scheduler, holder.id);
    }
  }
  for (const auto& [key, share] : shares_) {
    if (key.first != application) continue;
    demand_[index(key.second)].control_entries.lower(share.control_entries);
    demand_[index(key.second)].queue_entries.lower(share.queue_entries);
  }
}

void Holdings::revoke(Scheduler& scheduler, sync_unit::ObjectId id) {
  driver_.send_from_kernel(scheduler.core(),
                           {sync_unit::MessageType::Revoke, driver_.layout().tile_of(id), id});
}

}  // namespace subutai::guest
