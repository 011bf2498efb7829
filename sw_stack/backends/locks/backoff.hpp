#pragma once

// Test and test-and-set with exponential back-off (Anderson, 1990).

#include "sim/random.hpp"
#include "sw_stack/backends/spinning.hpp"

namespace subutai::guest {

class BackoffLock final : public WordLock {
 public:
  using WordLock::WordLock;

  void lock(Thread& self) override { lock_until(self, never); }

  bool lock_until(Thread& self, Cycles deadline) override {
    library_.enter(self);
    const Cycles longest = library_.params.backoff_max_cycles;
    for (Cycles window = std::min<Cycles>(256, longest);; window = std::min(2 * window, longest)) {
      if (library_.spin_while(self, word_, 1, deadline) == 1) return false;
      if (self.compare_and_swap(word_, 0, 1) == 0) return true;
      if (self.now() >= deadline) return false;
      self.execute(Random::keyed({index(self.id()), self.now()}).below(window));
    }
  }

  void unlock(Thread& self) override {
    library_.enter(self);
    self.store(word_, 0);
  }
};

}  // namespace subutai::guest
