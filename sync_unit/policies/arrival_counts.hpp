#pragma once

#include <vector>

#include "sim/types.hpp"

namespace subutai::sync_unit {

/// For one barrier, how many threads of each core have arrived in this round and in the one before.
class ArrivalCounts {
 public:
  void clear() { counts_.clear(); }

  void add(TileId core) {
    if (index(core) >= counts_.size()) counts_.resize(index(core) + 1);
    ++counts_[index(core)].now;
  }

  void start_next_round() {
    for (Count& count : counts_) count = {.before = count.now};
  }

  void for_each_arrived_core(const auto& visit) const {
    for (std::size_t core = 0; core < counts_.size(); ++core) {
      if (counts_[core].now > 0) visit(static_cast<TileId>(core));
    }
  }

  /// A core is late if fewer of its threads have arrived than in the round before.
  void for_each_late_core(const auto& visit) const {
    for (std::size_t core = 0; core < counts_.size(); ++core) {
      if (counts_[core].now < counts_[core].before) visit(static_cast<TileId>(core));
    }
  }

 private:
  struct Count {
    std::uint32_t now = 0;
    std::uint32_t before = 0;
  };
  std::vector<Count> counts_;
};

}  // namespace subutai::sync_unit
