#pragma once

// The three simplest spin locks: compare-and-swap, ticket and CLH.

#include "sw_stack/backends/spinning.hpp"

namespace subutai::guest {

class CasLock final : public SpinningObject<Mutex> {
 public:
  using SpinningObject::SpinningObject;

  // While the line stays here every further try fails too, so those cost the host nothing.
  void lock(Thread& self) override {
    library_.enter(self);
    while (self.compare_and_swap(word_, 0, 1) != 0) {
      if (!library_.yielded(self)) self.await_line();
    }
  }

  void unlock(Thread& self) override {
    library_.enter(self);
    self.store(word_, 0);
  }

 private:
  Address word_ = library_.new_line();
};

class TicketLock final : public SpinningObject<Mutex> {
 public:
  using SpinningObject::SpinningObject;

  void lock(Thread& self) override {
    library_.enter(self);
    const Word ticket = self.fetch_and_add(next_ticket_, 1);
    for (Word served = self.load(serving_); served != ticket;)
      served = library_.spin_while(self, serving_, served);
  }

  void unlock(Thread& self) override {
    library_.enter(self);
    self.fetch_and_add(serving_, 1);
  }

 private:
  Address next_ticket_ = library_.new_line();
  Address serving_ = library_.new_line();
};

class ClhLock final : public SpinningObject<Mutex> {
 public:
  using SpinningObject::SpinningObject;

  void lock(Thread& self) override {
    library_.enter(self);
    const Address node = library_.take_node(self);
    self.store(node, 1);
    if (const Address predecessor = self.swap(tail_, node); predecessor != no_node) {
      library_.spin_while(self, predecessor, 1);
      library_.keep_node(self, predecessor);
    }
    owner_node_ = node;
  }

  void unlock(Thread& self) override {
    library_.enter(self);
    self.store(owner_node_, 0);
  }

 private:
  Address tail_ = library_.new_line();
  Address owner_node_ = no_node;  // On the owner's stack.
};

}  // namespace subutai::guest
