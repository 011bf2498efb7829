#pragma once

#include <limits>

#include "sw_stack/kernel/kernel.hpp"

namespace subutai::guest {

/// Sleeping on a word of memory. The table of sleepers is the one thing that the kernels share, and
/// it lives in simulated memory, so its locks and lists cost real misses.
class Futex {
 public:
  static constexpr std::size_t everyone = std::numeric_limits<std::size_t>::max();

  /// All threads must have been added to `os`.
  Futex(Kernel& kernel, const Costs& costs);

  /// Sleeps until a wake() on `word`, unless the word no longer holds `expected`.
  void wait(Thread& self, Address word, Word expected);
  /// Wakes up to `count` of the word's sleepers, oldest first.
  void wake(Thread& self, Address word, std::size_t count);

 private:
  Address lock_bucket(Thread& self, Address word) const;
  void unlock_bucket(Thread& self, Address bucket) const;
  Address lock_node_of(const Thread& self) const;
  Address sleeper_nodes_for(bool daemons) const {
    return daemons ? Heap::daemon_region : sleeper_nodes_;
  }

  Kernel& kernel_;
  Costs costs_;
  std::uint64_t bucket_count_;
  Address buckets_;
  Address lock_nodes_;                         // One per core.
  Address sleeper_nodes_;                      // One per thread.
  std::vector<std::vector<Thread*>> to_wake_;  // By core; stands for a list on the waker's stack.
};

}  // namespace subutai::guest
