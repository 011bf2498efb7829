#pragma once

// The MCS queue lock, and its time-published form.

#include "sw_stack/backends/spinning.hpp"

namespace subutai::guest {

/// The queue of both MCS locks. The word is its tail.
class McsQueue : public WordLock {
 public:
  using WordLock::WordLock;

  // A waiter cannot leave the queue, so this joins only an empty one.
  bool lock_until(Thread& self, Cycles deadline) override {
    library_.enter(self);
    const Address node = library_.take_node(self);
    self.store(field(node, next), no_node);
    for (Address last = no_node;; last = library_.spin_while(self, word_, last, deadline)) {
      if (last == no_node) last = self.compare_and_swap(word_, no_node, node);
      if (last == no_node) break;
      if (self.now() >= deadline) {
        library_.keep_node(self, node);
        return false;
      }
    }
    owner_node_ = node;
    return true;
  }

 protected:
  static constexpr unsigned next = 0, status = 1, stamp = 2;
  static constexpr Word waiting = 0, granted = 1, timed_out = 2, dropped = 3;

  /// Returns whether the queue was empty.
  bool join(Thread& self, Address node) const {
    self.store(field(node, next), no_node);
    self.store(field(node, status), waiting);
    const Address predecessor = self.swap(word_, node);
    if (predecessor != no_node) self.store(field(predecessor, next), node);
    return predecessor == no_node;
  }

  /// Returns the next waiter's node. If there is none, it marks the queue as empty.
  Address successor_of(Thread& self, Address node) const {
    if (const Address successor = self.load(field(node, next)); successor != no_node)
      return successor;
    if (self.compare_and_swap(word_, node, no_node) == node) return no_node;
    return library_.spin_while(self, field(node, next), no_node);
  }

  Address owner_node_ = no_node;  // On the owner's stack, so read it before letting go.
};

class McsLock final : public McsQueue {
 public:
  using McsQueue::McsQueue;

  void lock(Thread& self) override {
    library_.enter(self);
    const Address node = library_.take_node(self);
    if (!join(self, node)) library_.spin_while(self, field(node, status), waiting);
    owner_node_ = node;
  }

  void unlock(Thread& self) override {
    library_.enter(self);
    const Address node = owner_node_;
    const Address successor = successor_of(self, node);
    library_.keep_node(self, node);
    if (successor != no_node) self.store(field(successor, status), granted);
  }
};

/// Waiters keep publishing the time, so that the owner can pass over one that has lost its core.
class TimePublishedLock final : public McsQueue {
 public:
  using McsQueue::McsQueue;

  void lock(Thread& self) override {
    library_.enter(self);
    const Address node = library_.take_node(self);
    do {
      self.store(field(node, stamp), self.now());
    } while (!join(self, node) && !wait_in_queue(self, node));
    owner_node_ = node;
    self.store(section_start_, self.now());
  }

  bool lock_until(Thread& self, Cycles deadline) override {
    if (!McsQueue::lock_until(self, deadline)) return false;
    self.store(section_start_, self.now());
    return true;
  }

  void dispose(Thread& self) override {
    library_.memory.give_back(self, section_start_);
    McsQueue::dispose(self);
  }

  void unlock(Thread& self) override {
    library_.enter(self);
    const Address node = owner_node_;
    Address successor = successor_of(self, node);
    library_.keep_node(self, node);
    // Only so many waiters are told that they were dropped. Each joins again at once, so the scan
    // could otherwise go on for ever.
    std::size_t may_tell = library_.kernel.thread_count();
    Address untold = no_node;
    while (successor != no_node && !grant_if_present(self, successor)) {
      const Address absent = std::exchange(successor, successor_of(self, successor));
      if (may_tell > 0) {
        --may_tell;
        self.store(field(absent, status), dropped);
      } else if (untold == no_node) {
        untold = absent;
      }
    }
    while (untold != no_node && untold != successor) {
      const Address absent = std::exchange(untold, self.load(field(untold, next)));
      self.store(field(absent, status), dropped);
    }
  }

 private:
  /// The stamp of a waiter whose stamps are being skipped. It counts as fresh.
  static constexpr Word still_stamping = never;
  static constexpr unsigned quiet_stamps_before_skipping = 32;

  bool grant_if_present(Thread& self, Address node) const {
    const Cycles last_seen = self.load(field(node, stamp));
    return (last_seen == still_stamping ||
            self.now() - last_seen <= cycles(library_.params.stamp_us)) &&
           self.compare_and_swap(field(node, status), waiting, granted) == waiting;
  }

  /// False if the node was dropped from the queue.
  bool wait_in_queue(Thread& self, Address node) const {
    const Cycles patience = cycles(library_.params.patience_us);
    std::uint64_t changes = self.core().changes();
    unsigned quiet_stamps = 0;
    for (Cycles patience_ends = self.now() + patience;;) {
      if (changes != self.core().changes()) quiet_stamps = 0;
      changes = self.core().changes();
      if (++quiet_stamps > quiet_stamps_before_skipping && !self.scheduler().has_other_runnable()) {
        skip_stamps(self, node, changes);
        if (self.now() > patience_ends)
          patience_ends = self.now() + patience - (self.now() - patience_ends) % patience;
      }
      const Cycles next_stamp =
          self.now() + std::max<Cycles>(1, cycles(library_.params.stamp_us) / 2);
      const Word seen = library_.spin_while(self, field(node, status), waiting, next_stamp);
      if (seen != waiting) return seen == granted;
      if (self.now() >= patience_ends) {
        if (!pause_for_owner(self, node)) continue;
        patience_ends = self.now() + patience;
      }
      self.store(field(node, stamp), self.now());
    }
  }

  /// A waiter that is alone on its core only hits in its cache, until it loses a line or is
  /// interrupted. Others can see no more of that than a fresh stamp, so the host need not run it.
  static void skip_stamps(Thread& self, Address node, std::uint64_t changes) {
    // The true time must be back in the stamp before a handler can take the core away.
    self.set_interrupts(false);
    self.store(field(node, stamp), still_stamping);
    if (self.load(field(node, status)) == waiting) self.await_any_line(changes);
    if (self.load(field(node, status)) == waiting) self.store(field(node, stamp), self.now());
    self.set_interrupts(true);
  }

  /// Gives up its place, yields if the owner seems to have lost its core, and retakes the place if
  /// it can.
  bool pause_for_owner(Thread& self, Address node) const {
    if (self.compare_and_swap(field(node, status), waiting, timed_out) != waiting) return false;
    const Cycles section_start = self.load(section_start_);
    if (self.now() - section_start > cycles(library_.params.longest_section_us))
      library_.kernel.yield(self);
    return self.compare_and_swap(field(node, status), timed_out, waiting) == timed_out;
  }

  Cycles cycles(std::uint64_t us) const { return library_.clock.from_ns(1000 * us); }

  Address section_start_ = library_.new_line();
};

}  // namespace subutai::guest
