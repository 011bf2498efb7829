#pragma once

// Where threads sleep that a sync unit has refused for want of a queue entry.

#include "sw_stack/backends/registry.hpp"
#include "sw_stack/kernel/per_thread.hpp"

namespace subutai::guest {

/// The threads that a mutex's unit has refused take turns, in order of arrival, at the unit's one
/// standby register for that mutex. This is a CLH lock whose waiters sleep.
class StandbyQueue {
 public:
  explicit StandbyQueue(Backends& backends)
      : futex_(backends.futex()),
        heap_(backends.kernel().heap()),
        nodes_(backends.kernel().thread_count()) {}

  /// Runs `turn` once all who came to the word `tail` before have run theirs.
  void take_turn(Thread& self, Address tail, const auto& turn) {
    const Address node = nodes_[self] != none ? nodes_[self] : heap_.allocate_lines();
    self.store(node, pending);
    const Address predecessor = self.swap(tail, node);
    while (predecessor != none && self.compare_and_swap(predecessor, pending, awaited) != done)
      futex_.wait(self, predecessor, awaited);
    // Keep the predecessor's node for next time: nobody reads it again, whereas our successor may
    // read ours at any later time.
    nodes_[self] = predecessor;
    turn();
    if (self.swap(node, done) == awaited) futex_.wake(self, node, 1);
  }

 private:
  static constexpr Address none = 0;
  static constexpr Word pending = 0, awaited = 1, done = 2;

  Futex& futex_;
  Heap& heap_;
  PerThread<Address> nodes_;
};

/// Set in a condition's word from its first refusal on, so that the load which a signal makes
/// anyway also tells it to wake sleepers in software. It lies above every id.
inline constexpr Word has_overflowed = Word{1} << 47;

/// The refused waiters of one condition or neocondition, which sleep on a sequence number in
/// memory.
class OverflowWaiters {
 public:
  /// Sets `has_overflowed` in the word at `address`, which was read as `word`.
  void announce(Thread& self, Backend& futex, const std::string& name, Address address, Word word) {
    if (!sleepers_) sleepers_ = futex.make_neocondition({name, ObjectKind::Condition});
    if ((word & has_overflowed) == 0) self.store(address, word | has_overflowed);
  }

  // Call these two only after announce().
  Word sequence(Thread& self) { return sleepers_->sequence(self); }
  void wait(Thread& self, Word sequence) { sleepers_->wait(self, sequence); }

  /// The unit does not say whether a signal found a waiter, so a signal wakes one here as well.
  void notify(Thread& self, Word word, bool everyone) {
    if ((word & has_overflowed) != 0) sleepers_->notify(self, everyone);
  }

 private:
  std::unique_ptr<Neocondition> sleepers_;
};

}  // namespace subutai::guest
