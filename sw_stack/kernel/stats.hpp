#pragma once

// What the kernel counts. All times are in cycles.

#include <array>

#include "sim/histogram.hpp"
#include "sim/types.hpp"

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

/// Of one application.
struct Histograms {
  Histogram critical_sections;
  Histogram mutex_queue;  ///< Locks that had to wait.
  Histogram ready_queue;  ///< From becoming runnable to getting the core.
};

}  // namespace subutai::guest
