#pragma once

#include <algorithm>
#include <cmath>

#include "sync_unit/policies/arrival_counts.hpp"
#include "sync_unit/policies/release.hpp"

namespace subutai::sync_unit {

/// Once a given share of a barrier's threads has arrived, tells each core that is still missing
/// some, so that its kernel can run them first. The unit expects each thread on the core that it
/// came from in the round before, so the first round has no hints.
class StragglerHints final : public ArrivalListener {
 public:
  StragglerHints(Datapath& datapath, double threshold)
      : datapath_(datapath), threshold_(threshold), counts_(datapath.layout) {}

  void reset(Pointer barrier) override { counts_[barrier].clear(); }

  void arrived(const Arrival& arrival) override {
    if (is_external(arrival.caller)) return;  // No kernel runs an external model's threads.
    ArrivalCounts& counts = counts_[arrival.barrier];
    counts.add(core_of(arrival.caller));
    if (arrival.is_last()) return counts.start_next_round();
    if (arrival.arrived != arrivals_before_hints(arrival.count)) return;
    counts.for_each_late_core([&](TileId core) {
      ++datapath_.stats.straggler_hints;
      datapath_.reply(MessageType::StragglerHint, requester({}, core), arrival.id);
    });
  }

 private:
  // The small margin keeps a product such as 0.07 * 100 from being rounded up to 8.
  std::uint32_t arrivals_before_hints(std::uint32_t count) const {
    return static_cast<std::uint32_t>(std::max(1.0, std::ceil(threshold_ * count - 1e-9)));
  }

  Datapath& datapath_;
  double threshold_;
  PerEntry<ArrivalCounts> counts_;
};

}  // namespace subutai::sync_unit
