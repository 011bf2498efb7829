#pragma once

// What the guest counts. All times are in cycles.

#include <array>
#include <optional>
#include <string_view>

#include "sim/gauge.hpp"
#include "sim/histogram.hpp"
#include "traces/trace.hpp"

namespace subutai::guest {

/// Every cycle of a thread's life is on exactly one account.
enum class Account : std::uint8_t { Compute, Memory, Sync, Scheduler, Sleep, ReplayStall };
inline constexpr std::size_t account_count = 6;

struct ThreadStats {
  Cycles start = 0;
  Cycles end = 0;
  std::array<Cycles, account_count> accounts{};
  Cycles sync_mesh_cycles = 0;    ///< Part of Account::Sync.
  Cycles sync_unit_cycles = 0;    ///< Another part of it.
  Cycles sync_asleep_cycles = 0;  ///< The part of it spent off the core.
  Cycles spin_cycles = 0;         ///< Polling a line or the network interface.
};

/// Why an object that was meant for a sync unit lives in software.
enum class Fallback : std::uint8_t {
  None,
  NoControlEntry,
  NoQueueEntries,
  MutexInSoftware,
  SeveralMutexes
};

/// What a mutex's critical sections are like, from the easiest to delegate to the hardest.
enum class SectionShape : std::uint8_t { Plain, MixedOrder, Waits, Migrates, NotNested };

/// Where an object ended up.
struct ObjectHome {
  std::string_view backend;
  std::optional<TileId> home_tile{};
  Fallback fallback = Fallback::None;
};

struct ObjectStats {
  std::uint64_t uses = 0;
  std::uint64_t contended_uses = 0;
  Cycles wait_cycles = 0;
  Cycles hold_cycles = 0;
  Cycles release_cycles = 0;
  std::uint64_t section_misses = 0;  ///< Of the program's own accesses.
  std::uint64_t longest_queue = 0;
};

/// What software asked of one tile's unit, whether or not it fitted.
struct TileDemand {
  Gauge control_entries;
  Gauge queue_entries;
  std::uint64_t software_fallbacks = 0;
};

struct PlacementStats {
  std::vector<TileDemand> demand;  ///< By tile.
  std::uint64_t moves_to_hardware = 0;
  std::uint64_t moves_to_software = 0;
};

/// Of one Remote Core Locking server. A pass is active if it ran a section.
struct ServerStats {
  std::uint64_t clients = 0;
  std::uint64_t servicing_threads = 0;
  std::uint64_t rescues = 0;
  std::uint64_t sections = 0;
  Cycles section_cycles = 0;
  std::uint64_t active_passes = 0;
  std::uint64_t locks_in_passes = 0;
  std::uint64_t passes_with_several_locks = 0;
  /// Spent on idle passes that miss in the cache, which are not simulated.
  Cycles skipped_cycles = 0;
  Cycles skipping_since = never;  ///< Of a stretch that `skipped_cycles` does not hold yet.
};

/// How often one kind of priority changed what round robin would have done.
struct PriorityStats {
  std::uint64_t slots_extended = 0;
  std::uint64_t preemptions = 0;
  std::uint64_t queue_jumps = 0;
  std::uint64_t lapsed = 0;
};

struct SchedulerStats {
  std::uint64_t switches = 0;
  std::uint64_t migrations = 0;
  PriorityStats csa;
  PriorityStats barrier_aware;
};

/// From one mark to the next of the same thread, over all threads.
struct IntervalStats {
  std::uint64_t count = 0;
  Cycles total = 0;
  Cycles shortest = never;
  Cycles longest = 0;
  Cycles first_begin = never;
  Cycles last_end = 0;
  std::uint64_t misses = 0;

  void add(Cycles begin, Cycles end, std::uint64_t data_misses) {
    ++count;
    total += end - begin;
    shortest = std::min(shortest, end - begin);
    longest = std::max(longest, end - begin);
    first_begin = std::min(first_begin, begin);
    last_end = end;
    misses += data_misses;
  }
};

/// Of one application.
struct Histograms {
  Histogram critical_sections;
  Histogram mutex_queue;  ///< Locks that had to wait.
  Histogram ready_queue;  ///< From becoming runnable to getting the core.
};

struct ReplayStats {
  std::array<Histogram, traces::op_count> operations;
  Histogram free_locks;
  Histogram queued_locks;

  std::uint64_t events_done = 0;
  Cycles last_progress = 0;
  std::uint64_t events_in_cycle = 0;

  std::uint64_t published_at_signal = 0;
  std::uint64_t published_at_unlock = 0;
  std::uint64_t published_under_added_lock = 0;
  std::uint64_t waits_skipped = 0;
  std::uint64_t signals_passed_on = 0;
  std::uint64_t guard_stalls = 0;
  std::uint64_t permit_stalls = 0;
  std::uint64_t places_traded = 0;
  std::uint64_t added_calls = 0;
};

}  // namespace subutai::guest
