#pragma once

#include "sim/counter.hpp"

namespace subutai::guest {

/// What the ledger counts for one mutex, barrier, condition or other object.
struct ObjectStats {
  Counter<"uses", "calls", "Calls that can wait, and signals and posts"> uses;
  Counter<"contended_uses", "calls", "Those that had to wait for another thread"> contended_uses;
  Duration<"wait_ns", "Time in the calls that can wait, summed over threads"> wait_cycles;
  Duration<"hold_ns", "Time for which a lock was held"> hold_cycles;
  Duration<"release_ns", "Time in a mutex's unlock calls"> release_cycles;
  Counter<"section_misses", "misses", "The program's L1 misses under a mutex"> section_misses;
  Peak<"longest_queue", "threads", "Most threads that waited at once"> longest_queue;
};

}  // namespace subutai::guest
