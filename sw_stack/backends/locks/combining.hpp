#pragma once

// Locks under which one of the waiters runs the others' sections, so that the data stays in its
// cache.

#include <unordered_map>

#include "sim/errors.hpp"
#include "sw_stack/backends/spinning.hpp"

namespace subutai::guest {

class CombiningLock : public SpinningObject<DelegatingMutex> {
 public:
  using SpinningObject::SpinningObject;

  // These are never called: only a condition wait would, and a mutex with waits is not delegated.
  void lock(Thread& /*self*/) override { ensure(false, "a combining lock was taken by itself"); }
  void unlock(Thread& self) override { lock(self); }

 protected:
  static constexpr unsigned request = 0, successor = 1, wait = 2, completed = 3;

  std::uint64_t budget() const {
    return library_.params.combining_budget.value_or(3 * library_.kernel.core_count());
  }

  static void clear(Thread& self, Address node) {
    self.store(field(node, successor), no_node);
    self.store(field(node, wait), 1);
    self.store(field(node, completed), 0);
  }

  /// True if a combiner ran the node's section; false if it made us the next combiner.
  bool served_by_another(Thread& self, Address node) const {
    library_.spin_while(self, field(node, wait), 1);
    return self.load(field(node, completed)) != 0;
  }

  static void serve(Thread& self, Address node) {
    Section::at(self.load(field(node, request))).run(self);
    self.store(field(node, completed), 1);
    self.store(field(node, wait), 0);
  }
};

class FlatCombiningLock final : public CombiningLock {
 public:
  using CombiningLock::CombiningLock;

  void run(Thread& self, Section& section) override {
    library_.enter(self);
    Address& node = nodes_[self.id()];
    if (node == no_node) node = library_.new_line();
    self.store(field(node, request), section.address());
    for (;;) {
      const std::uint64_t changes = self.core().changes();
      if (self.load(field(node, request)) == 0) return;
      if (self.load(field(node, active)) == 0) enlist(self, node);
      if (self.load(lock_) == 0 && self.compare_and_swap(lock_, 0, 1) == 0) {
        combine(self);
        self.store(lock_, 0);
      } else if (!library_.yielded(self)) {
        self.await_any_line(changes);
      }
    }
  }

 private:
  static constexpr unsigned active = 2, last_served = 3;

  void enlist(Thread& self, Address node) const {
    self.store(field(node, active), 1);
    for (Address first = self.load(head_);;) {
      self.store(field(node, successor), first);
      const Address seen = self.compare_and_swap(head_, first, node);
      if (seen == std::exchange(first, seen)) return;
    }
  }

  void combine(Thread& self) {
    ++passes_;
    const Address first = self.load(head_);
    for (Address node = first; node != no_node; node = self.load(field(node, successor))) {
      if (const Word pending = self.load(field(node, request)); pending != 0) {
        Section::at(pending).run(self);
        self.store(field(node, last_served), passes_);
        self.store(field(node, request), 0);
      }
    }
    if (passes_ % library_.params.cleanup_passes == 0) drop_idle_nodes(self, first);
  }

  // The first node stays, since others enlist in front of it without the lock.
  void drop_idle_nodes(Thread& self, Address kept) const {
    for (Address node = no_node; (node = self.load(field(kept, successor))) != no_node;) {
      if (passes_ - self.load(field(node, last_served)) <= library_.params.idle_passes) {
        kept = node;
      } else {
        self.store(field(kept, successor), self.load(field(node, successor)));
        self.store(field(node, active), 0);
      }
    }
  }

  Address lock_ = library_.new_line();
  Address head_ = library_.new_line();
  std::uint64_t passes_ = 0;  // Only the combiner touches it.
  std::unordered_map<ThreadId, Address> nodes_;
};

class CcSynchLock final : public CombiningLock {
 public:
  using CombiningLock::CombiningLock;

  void run(Thread& self, Section& section) override {
    library_.enter(self);
    const Address spare = library_.take_node(self);
    clear(self, spare);
    Address own = self.swap(tail_, spare);
    if (own == no_node) own = first_node_;
    self.store(field(own, request), section.address());
    self.store(field(own, successor), spare);
    if (!served_by_another(self, own)) combine(self, own);
    library_.keep_node(self, own);
  }

 private:
  void combine(Thread& self, Address node) const {
    for (std::uint64_t left = budget(); left > 0; --left) {
      const Address next = self.load(field(node, successor));
      if (next == no_node) break;
      serve(self, std::exchange(node, next));
    }
    self.store(field(node, wait), 0);
  }

  Address tail_ = library_.new_line();
  Address first_node_ = library_.new_line();
};

class DsmSynchLock final : public CombiningLock {
 public:
  using CombiningLock::CombiningLock;

  void run(Thread& self, Section& section) override {
    library_.enter(self);
    // A thread uses two nodes in turn, since the combiner may still read the one that it has just
    // served.
    auto& [own, other] = nodes_[self.id()];
    std::swap(own, other);
    if (own == no_node) own = library_.new_line();
    clear(self, own);
    self.store(field(own, request), section.address());
    if (const Address predecessor = self.swap(tail_, own); predecessor != no_node) {
      self.store(field(predecessor, successor), own);
      if (served_by_another(self, own)) return;
    }
    hand_over(self, combine(self, own));
  }

 private:
  /// Returns the last node served.
  Address combine(Thread& self, Address node) const {
    for (std::uint64_t left = budget();;) {
      serve(self, node);
      const Address next = self.load(field(node, successor));
      if (--left == 0 || next == no_node || self.load(field(next, successor)) == no_node)
        return node;
      node = next;
    }
  }

  void hand_over(Thread& self, Address last) const {
    if (self.load(field(last, successor)) == no_node &&
        self.compare_and_swap(tail_, last, no_node) == last)
      return;
    self.store(field(library_.spin_while(self, field(last, successor), no_node), wait), 0);
  }

  Address tail_ = library_.new_line();
  std::unordered_map<ThreadId, std::pair<Address, Address>> nodes_;
};

}  // namespace subutai::guest
