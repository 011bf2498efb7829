#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "sim/types.hpp"
#include "sw_stack/workload/region.hpp"

namespace subutai::guest {

/// Watches a replay for signs that the program itself would have run differently. Only what
/// happens in the region of interest counts, or the whole run if there is none.
class Doubts {
 public:
  /// A recorded section ends while another thread waits for its lock.
  void note_hand_over(Cycles now) {
    ++seen_.hand_overs;
    // Hand-overs of different locks overlap, and a cycle of the run counts only once.
    if (now > last_hand_over_) seen_.in_doubt += std::min(now - last_hand_over_, miss_cycles);
    last_hand_over_ = std::max(last_hand_over_, now);
  }
  /// A thread comes to a wait that a cond_signal ended. Its job was held up if the signal is
  /// already there, and other threads that could have taken it sleep on the condition.
  void note_job(bool held_up) {
    ++seen_.jobs;
    seen_.jobs_held_up += held_up ? 1 : 0;
  }
  void note_edge(Region::Edge edge);

  /// `length` is that of the region. A trace `has_stalls` if an execution's are part of `compute`.
  std::vector<std::string> warnings(Cycles length, bool has_stalls) const;

 private:
  /// About what it costs to fetch a line from another core's cache on the default chip.
  static constexpr Cycles miss_cycles = 100;

  struct Counts {
    std::uint64_t hand_overs = 0;
    Cycles in_doubt = 0;  // What a miss more or less before each hand-over comes to.
    std::uint64_t jobs = 0;
    std::uint64_t jobs_held_up = 0;
  };

  Counts seen_;
  std::optional<Counts> at_region_end_;
  bool region_has_begun_ = false;
  Cycles last_hand_over_ = 0;
};

}  // namespace subutai::guest
