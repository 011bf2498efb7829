#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/clock.hpp"
#include "sync_unit/wire_format.hpp"

namespace subutai::guest {

/// The instructions behind each step of the software. Misses and packets come on top.
/// docs/costs.md gives the source of each default.
struct Costs {
  Cycles library_call_cycles = 12;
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
};

/// Replaces one cost for one back end.
struct CostOverride {
  std::string backend;
  Cycles Costs::* cost = nullptr;
  Cycles cycles = 0;
};

enum class SchedulingPolicy : std::uint8_t { RoundRobin, OneAtATime, CriticalSectionAware };
enum class PlacementPolicy : std::uint8_t { RoundRobin, FirstUser, Fixed, OnContention };

struct PlacementParams {
  PlacementPolicy policy = PlacementPolicy::RoundRobin;
  TileId fixed_tile{};
  std::uint32_t attempts = 4;
  std::uint32_t contended_locks = 16;  ///< Until a mutex moves, under OnContention.
  bool allow_fallback = true;
  std::map<std::string, TileId> home_tiles;  ///< By object name.
};

struct DriverParams {
  Cycles register_cycles = 1;
  Cycles spin_cycles = 1655;
  // Nothing reads these two. Stored configurations name them.
  Cycles backoff_min_cycles = 1000;
  Cycles backoff_max_cycles = 64000;
};

enum class BarrierKind : std::uint8_t { Futex, Central, Dissemination };

/// The software locks. The tunables have the values of Lozi et al., 2016.
struct LockParams {
  BarrierKind barrier = BarrierKind::Futex;
  bool yield_while_spinning = false;
  Cycles futex_spin_cycles = 0;
  Cycles backoff_max_cycles = 16'384;
  std::uint64_t longest_section_us = 10'000;
  std::uint64_t stamp_us = 10;
  std::uint64_t patience_us = 50;
  std::uint64_t cleanup_passes = 100;
  std::uint64_t idle_passes = 10;
  std::optional<std::uint64_t> combining_budget;
  std::vector<TileId> server_cores;       ///< Never empty.
  std::map<std::string, TileId> servers;  ///< By mutex name.
};

enum class Balancing : std::uint8_t { Never, Always, CostAware };

struct BalancingParams {
  Balancing policy = Balancing::Never;
  Cycles line_cycles = 80;
  std::uint64_t cache_lines = 0;  ///< Of the L1 data cache.
};

enum class OrwlKind : std::uint8_t { ByBackend, Queue, Ring, Unit };

struct ReplayParams {
  double compute_scale = 1;
  double compute_jitter = 0;
  std::uint32_t critical_section_lines = 0;
  std::uint64_t max_events_in_cycle = ~std::uint64_t{0};
};

struct GuestParams {
  Clock clock;
  std::uint64_t seed = 1;

  std::string backend = "subutai";
  std::map<std::string, std::string> overrides;  ///< Object name to back end.
  std::vector<std::string> neoconditions;
  bool convert_conditions = false;

  SchedulingPolicy scheduler = SchedulingPolicy::RoundRobin;
  std::uint64_t timeslot_us = 1000;
  /// From "THREAD", or "APPLICATION:THREAD" for one application only.
  std::map<std::string, TileId> thread_cores;
  Costs costs;
  std::vector<CostOverride> cost_overrides;

  sync_unit::UnitParams unit;
  std::vector<TileId> unit_tiles;  ///< Rising.
  PlacementParams placement;
  DriverParams driver;
  LockParams locks;
  BalancingParams balancing;
  OrwlKind orwl = OrwlKind::ByBackend;
  ReplayParams replay;

  bool keep_histograms = false;
  /// Leaves all other applications out, to time this one alone.
  std::optional<std::uint32_t> only_application;

  Costs costs_of(std::string_view backend_name) const {
    Costs result = costs;
    for (const CostOverride& change : cost_overrides) {
      if (change.backend == backend_name) result.*change.cost = change.cycles;
    }
    return result;
  }
};

}  // namespace subutai::guest
