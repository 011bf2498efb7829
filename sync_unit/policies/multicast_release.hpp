#pragma once

#include "sync_unit/policies/arrival_counts.hpp"
#include "sync_unit/policies/release.hpp"

namespace subutai::sync_unit {

/// Remembers only the cores that threads came from, and releases them all with one multicast.
/// It needs no queue entry, since each core's driver knows which of its threads wait.
class MulticastRelease final : public ReleasePolicy {
 public:
  explicit MulticastRelease(Datapath& datapath)
      : ReleasePolicy(datapath), counts_(datapath.layout) {}

  void reset(Pointer barrier) override { counts_[barrier].clear(); }
  void hold(const Arrival& arrival) override {
    counts_[arrival.barrier].add(core_of(arrival.caller));
  }

  void release(const Arrival& last) override {
    ArrivalCounts& counts = counts_[last.barrier];
    counts.add(core_of(last.caller));
    counts.for_each_arrived_core([&](TileId core) { datapath_.add_released_core(core); });
    counts.start_next_round();
    datapath_.reply(MessageType::Released, last.caller, last.id);
    write_arrivals(last, 0);
  }

 private:
  PerEntry<ArrivalCounts> counts_;
};

}  // namespace subutai::sync_unit
