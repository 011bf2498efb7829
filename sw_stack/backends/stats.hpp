#pragma once

#include "sim/counter.hpp"
#include "sim/types.hpp"
#include "sw_stack/driver/stats.hpp"

namespace subutai::guest {

struct ServerCounters {
  Counter<"clients", "threads", "Threads that have a mailbox at this server"> clients;
  Counter<"sections", "sections", "Critical sections that the server ran"> sections;
  Duration<"section_ns", "Time that it spent in them"> section_cycles;
  Counter<"servicing_threads", "threads", "Threads that it made to run them"> servicing_threads;
  Counter<"rescues", "times", "Another servicing thread had to take over"> rescues;
};

/// Of one Remote Core Locking server. A pass over the mailboxes is active if it ran a section.
struct ServerStats : ServerCounters {
  std::uint64_t active_passes = 0;
  std::uint64_t locks_in_passes = 0;  ///< The distinct locks of each active pass, summed.
  std::uint64_t passes_with_several_locks = 0;
  /// Spent on idle passes that miss in the cache, which are not simulated.
  Cycles skipped_cycles = 0;
  /// When the server began to skip, if it still does. `skipped_cycles` lacks the time since then.
  Cycles skipping_since = never;
};

}  // namespace subutai::guest
