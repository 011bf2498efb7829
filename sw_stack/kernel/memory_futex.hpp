#pragma once

#include <vector>

#include "sw_stack/kernel/futex.hpp"
#include "sw_stack/kernel/per_thread.hpp"

namespace subutai::guest {

/// The futex as Linux has it. All cores share the hash table of sleepers. It lives in simulated
/// memory, so its locks and lists cost real misses. A bucket is locked only with interrupts off, so
/// no thread is preempted or killed while it holds one.
class MemoryFutex final : public Futex {
 public:
  /// Comes before any daemon, so that the threads known so far have the first ids.
  MemoryFutex(Kernel& kernel, const Costs& costs);

  Result sleep_on(Thread& self, Address key, std::uint32_t bits, const Unchanged& unchanged,
                  WaitLimits limits) override;
  std::size_t wake_on(Thread& self, Address key, std::uint32_t bits, std::size_t count) override;
  std::optional<std::size_t> requeue(Thread& self, Address key, std::size_t wakes, Address to,
                                     std::size_t moves, const Unchanged& unchanged) override;

 private:
  /// Stands for more words of a sleeper's node, which are read along with its first.
  struct Sleeper {
    Address key = 0;
    std::uint32_t bits = 0;
  };

  Result give_up(Thread& self, WaitResult why) const;
  std::vector<Thread*>& take_sleepers(Thread& self, Address key, std::uint32_t bits,
                                      std::size_t count);
  Address bucket_of(Address key) const;
  /// A core can hold two buckets, each with a `turn` of its own.
  void lock_bucket(Thread& self, Address bucket, unsigned turn = 0) const;
  void unlock_bucket(Thread& self, Address bucket, unsigned turn = 0) const;
  Address lock_node_of(const Thread& self, unsigned turn) const;
  Address sleeper_node_of(const Thread& thread) const;
  Thread& sleeper_at(Address node) const;

  Kernel& kernel_;
  Costs costs_;
  std::uint64_t bucket_count_;
  Address buckets_;
  Address lock_nodes_;         // One per core.
  std::size_t early_threads_;  // Those that were known at construction.
  Address sleeper_nodes_;  // One for each of those. The others' are in Heap::late_thread_region.
  PerThread<Sleeper> sleepers_;
  std::vector<std::vector<Thread*>> to_wake_;  // By core; stands for a list on the waker's stack.
};

}  // namespace subutai::guest
