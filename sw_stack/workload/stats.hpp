#pragma once

// What workloads count. All times are in cycles.

#include <algorithm>
#include <array>

#include "sim/counter.hpp"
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
  std::uint64_t events_in_cycle = 0;  ///< How many others ended in that same cycle.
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
  Counter<"published_at_signal", "signals", "Published as they were sent"> published_at_signal;
  Counter<"published_at_unlock", "signals", "Published at the sender's unlock"> published_at_unlock;
  Counter<"published_under_added_lock", "signals", "Published under a lock that the replay added">
      published_under_added_lock;
  Counter<"waits_skipped", "waits", "Their signal had already been published"> waits_skipped;
  Counter<"signals_passed_on", "signals", "Woke the wrong thread, so sent again"> signals_passed_on;
  Counter<"guard_stalls", "stalls", "A section that can block waited for its turn"> guard_stalls;
  Counter<"permit_stalls", "stalls", "A `sem_wait` waited for its own permit"> permit_stalls;
  Counter<"places_traded", "times", "A woken waiter stood in for the recorded one"> places_traded;
  Counter<"added_calls", "calls", "Made by the replay to keep the recorded order"> added_calls;
};

}  // namespace subutai::guest
