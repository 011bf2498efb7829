#pragma once

// Where threads sleep that a sync unit has refused for want of a queue entry.

#include "sw_stack/backends/on_futex.hpp"
#include "sw_stack/kernel/per_thread.hpp"

namespace subutai::guest {

/// The threads that a mutex's unit has refused take turns, in order of arrival, at the unit's one
/// standby register for that mutex. This is a CLH lock whose waiters sleep.
class StandbyQueue {
 public:
  explicit StandbyQueue(Backends& backends)
      : futex_(backends.futex()),
        memory_(backends.memory()),
        nodes_(backends.kernel().thread_count()) {}

  /// Runs `turn` once all who came to the word `tail` before have run theirs.
  void take_turn(Thread& self, Address tail, const auto& turn) {
    const Address node = nodes_[self] != none ? nodes_[self] : memory_.take_line();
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

  /// Once the word `tail` has seen its last turn.
  void give_back_last_node(Thread& self, Address tail) {
    if (const Address node = self.load(tail); node != none) memory_.give_back(self, node);
  }

 private:
  static constexpr Address none = 0;
  static constexpr Word pending = 0, awaited = 1, done = 2;

  Futex& futex_;
  ObjectMemory& memory_;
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
  void announce(Thread& self, const FutexLibrary& futex, const std::string& name, Address address,
                Word word) {
    if (!sleepers_) sleepers_.emplace(futex, ObjectSpec{name, ObjectKind::Condition});
    if ((word & has_overflowed) == 0) self.store(address, word | has_overflowed);
  }

  // Call these two only after announce().
  Word sequence(Thread& self) { return sleepers_->sequence(self); }
  WaitResult wait(Thread& self, Word sequence, WaitLimits limits) {
    return sleepers_->wait_within(self, sequence, limits);
  }

  /// The unit does not say whether a signal found a waiter, so a signal wakes one here as well.
  void notify(Thread& self, Word word, bool everyone) {
    if ((word & has_overflowed) != 0) sleepers_->notify(self, everyone);
  }

  void dispose(Thread& self) {
    if (sleepers_) sleepers_->dispose(self);
  }

 private:
  std::optional<FutexNeocondition> sleepers_;
};

}  // namespace subutai::guest
