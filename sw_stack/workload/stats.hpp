#pragma once

// What workloads count. All times are in cycles.

#include <algorithm>
#include <array>

#include "sim/histogram.hpp"
#include "sim/types.hpp"
#include "traces/trace.hpp"

namespace subutai::guest {

/// The calls of all processes, as their callers saw them. Whatever the workload, a call is counted
/// under the trace event that matches it.
struct CallStats {
  std::array<Histogram, traces::op_count> operations;
  Histogram free_locks;
  Histogram queued_locks;

  std::uint64_t events_done = 0;
  Cycles last_progress = 0;           ///< When the last of them ended.
  std::uint64_t events_in_cycle = 0;  ///< How many more ended then.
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

/// How often each rule of the replay acted. All are zero for a workload that is no trace.
struct ReplayStats {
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
