#pragma once

// What a tile's core, caches and memory controller count.

#include "sim/counter.hpp"

namespace subutai::models {

/// At every moment a core is either busy, spinning or idle.
struct CoreStats {
  Duration<"busy_ns", "Running a thread or the kernel, cache misses included"> busy_cycles;
  Duration<"spin_ns", "Waiting in a loop for a cache line to change or for a reply"> spin_cycles;
  Duration<"idle_ns", "Halted, with no thread to run"> idle_cycles;
  Counter<"timer_interrupts", "interrupts", "Times that the core's timer expired"> timer_interrupts;
  Counter<"messages_sent", "messages", "Sent to devices and to other cores"> messages_sent;
  Counter<"messages_received", "messages", "Each interrupts, unless polled for"> messages_received;
};

struct L1Stats {
  Counter<"hits", "accesses", "Accesses that the cache served by itself"> hits;
  Counter<"misses", "accesses", "All other accesses, writes to a shared copy included"> misses;
  Counter<"invalidations", "lines", "Lost to another cache's write or to a recall"> invalidations;
  Counter<"evictions", "lines", "Replaced to make room for another line"> evictions;
  Counter<"writebacks", "lines", "Evicted lines that were modified"> writebacks;
  Counter<"private_l2_hits", "accesses", "Misses that the private L2 served"> private_l2_hits;
  Counter<"prefetches", "lines", "Asked for ahead of any access"> prefetches;
  Counter<"far_atomics", "accesses", "Misses that were carried out at the home bank"> far_atomics;
};

struct L2Stats {
  Counter<"hits", "requests", "L1 misses that were served without memory"> hits;
  Counter<"misses", "requests", "L1 misses that fetched their line from memory"> misses;
  Counter<"invalidations", "lines", "L1 copies that a request invalidated"> invalidations;
  Counter<"evictions", "lines", "Replaced to make room for another line"> evictions;
  Counter<"writebacks", "lines", "Evicted lines that were modified"> writebacks;
  Counter<"forwards", "requests", "Passed on to the L1 cache that owns the line"> forwards;
  Counter<"recalls", "lines", "Evicted lines that first had to be taken from L1 caches"> recalls;
  Peak<"peak_waiting", "requests", "Most that waited at once for lines in transition"> peak_waiting;
};

struct MemoryStats {
  Counter<"reads", "lines", "Read from memory"> reads;
  Counter<"writes", "lines", "Written to memory"> writes;
  Duration<"busy_ns", "Time that the channel spent moving lines"> busy_cycles;
};

}  // namespace subutai::models
