#pragma once

#include <vector>

#include "sw_stack/kernel/futex.hpp"

namespace subutai::guest {

/// The futex of a free kernel. Its queue is on the host, so only reading the word takes time.
class InstantFutex final : public Futex {
 public:
  explicit InstantFutex(Kernel& kernel) : Futex(0), kernel_(kernel) {}

  Result sleep_on(Thread& self, Address key, std::uint32_t bits, const Unchanged& unchanged,
                  WaitLimits limits) override;
  std::size_t wake_on(Thread& self, Address key, std::uint32_t bits, std::size_t count) override;
  std::optional<std::size_t> requeue(Thread& self, Address key, std::size_t wakes, Address to,
                                     std::size_t moves, const Unchanged& unchanged) override;

 private:
  struct Sleeper {
    Thread* thread;
    Address key;
    std::uint32_t bits;
  };

  Kernel& kernel_;
  std::vector<Sleeper> sleepers_;  // Oldest first.
};

}  // namespace subutai::guest
