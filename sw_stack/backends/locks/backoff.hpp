#pragma once

// Test and test-and-set with exponential back-off (Anderson, 1990).

#include "sim/random.hpp"
#include "sw_stack/backends/spinning.hpp"

namespace subutai::guest {

class BackoffLock final : public SpinningObject<Mutex> {
 public:
  using SpinningObject::SpinningObject;

  void lock(Thread& self) override {
    library_.enter(self);
    const Cycles longest = library_.params.backoff_max_cycles;
    for (Cycles window = std::min<Cycles>(256, longest);; window = std::min(2 * window, longest)) {
      library_.spin_while(self, word_, 1);
      if (self.compare_and_swap(word_, 0, 1) == 0) return;
      self.execute(Random::keyed({index(self.id()), self.now()}).below(window));
    }
  }

  void unlock(Thread& self) override {
    library_.enter(self);
    self.store(word_, 0);
  }

 private:
  Address word_ = library_.new_line();
};

}  // namespace subutai::guest
