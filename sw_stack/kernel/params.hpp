#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "sim/types.hpp"

namespace subutai::guest {

/// The instructions behind each step of the software. Misses and packets come on top.
/// docs/model/software.md gives the source of each default.
struct Costs {
  Cycles library_call_cycles = 30;
  Cycles system_call_cycles = 220;
  Cycles switch_cycles = 1195;
  Cycles interrupt_cycles = 1130;
  Cycles wakeup_cycles = 265;
  Cycles create_cycles = 7545;
  Cycles switch_overlap_cycles = 935;

  /// What a switch adds to the interrupt that causes it. The handler leaves by the switch and not
  /// by its own return, so the work that the two have in common is paid once.
  Cycles switch_from_handler_cycles() const {
    return switch_cycles - std::min({switch_overlap_cycles, interrupt_cycles, switch_cycles});
  }
  /// What a thread loses to a timer that runs another thread for a moment.
  Cycles preemption_cycles() const {
    return interrupt_cycles + wakeup_cycles + switch_from_handler_cycles() + system_call_cycles +
           switch_cycles;
  }
};

enum class Balancing : std::uint8_t { Never, Always, CostAware };

struct BalancingParams {
  Balancing policy = Balancing::Never;
  Cycles line_cycles = 80;
};

struct KernelParams {
  std::string scheduler = "rr";  ///< A row of scheduler_table().
  std::uint64_t timeslot_us = 1000;
  BalancingParams balancing;
  bool keep_histograms = false;
  /// The tile of each CPU, by its number. Other cores run no application. Empty: every tile.
  std::vector<TileId> cpu_tiles{};
  Cycles idle_exit_cycles = 0;
};

}  // namespace subutai::guest
