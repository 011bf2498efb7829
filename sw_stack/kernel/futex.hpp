#pragma once

#include <limits>
#include <vector>

#include "sw_stack/kernel/kernel.hpp"

namespace subutai::guest {

/// Sleeping on a word of memory. All cores share the hash table of sleepers. It lives in simulated
/// memory, so its locks and lists cost real misses. A bucket is locked only with interrupts off, so
/// no thread is preempted or killed while it holds one.
class Futex {
 public:
  static constexpr std::size_t everyone = std::numeric_limits<std::size_t>::max();

  enum class Result : std::uint8_t { Woken, TimedOut, Interrupted, ValueChanged };

  /// Comes before any daemon, so that the threads known so far have the first ids.
  Futex(Kernel& kernel, const Costs& costs);

  /// Sleeps until a wake() on `word` or one of the limits, unless the word no longer holds
  /// `expected`. The result is Woken exactly if a wake() counted this thread.
  Result wait(Thread& self, Address word, Word expected, WaitLimits limits = {});
  /// Wakes up to `count` of the word's sleepers, oldest first. Returns how many it woke.
  std::size_t wake(Thread& self, Address word, std::size_t count);

 private:
  Result give_up(Thread& self, Address word, WaitResult why) const;
  Address lock_bucket(Thread& self, Address word) const;
  void unlock_bucket(Thread& self, Address bucket) const;
  Address lock_node_of(const Thread& self) const;
  Address sleeper_node_of(const Thread& thread) const;
  Thread& sleeper_at(Address node) const;

  Kernel& kernel_;
  Costs costs_;
  std::uint64_t bucket_count_;
  Address buckets_;
  Address lock_nodes_;         // One per core.
  std::size_t early_threads_;  // Those that were known at construction.
  Address sleeper_nodes_;  // One for each of those. The others' are in Heap::late_thread_region.
  std::vector<std::vector<Thread*>> to_wake_;  // By core; stands for a list on the waker's stack.
};

}  // namespace subutai::guest
