#include "sw_stack/kernel/instant_futex.hpp"

#include "sw_stack/kernel/scheduler.hpp"

namespace subutai::guest {

// The thread queues before it reads the word, so a wake-up during that read is not lost.
Futex::Result InstantFutex::sleep_on(Thread& self, Address key, std::uint32_t bits,
                                     const Unchanged& unchanged, WaitLimits limits) {
  self.set_interrupts(false);
  sleepers_.push_back({&self, key, bits});
  const bool sleeps = unchanged();
  const WaitResult end = self.scheduler().block(WaitReason::Futex, sleeps ? limits : WaitLimits{0});
  Result result = Result::Woken;
  if (end != WaitResult::Woken) {
    if (std::erase_if(sleepers_, [&](const Sleeper& one) { return one.thread == &self; }) != 0) {
      result = sleeps ? result_at_limit(end) : Result::ValueChanged;
    } else {
      self.scheduler().block(WaitReason::Futex);  // Takes the wake-up that crossed the limit.
    }
  }
  self.set_interrupts(true);
  return result;
}

std::size_t InstantFutex::wake_on(Thread& self, Address key, std::uint32_t bits,
                                  std::size_t count) {
  self.core().drain_stores();
  std::size_t woken = 0;
  return std::erase_if(sleepers_, [&](const Sleeper& sleeper) {
    if (sleeper.key != key || (sleeper.bits & bits) == 0 || woken == count) return false;
    ++woken;
    kernel_.wake(self, *sleeper.thread, WaitReason::Futex, kernel_.costs());
    return true;
  });
}

std::optional<std::size_t> InstantFutex::requeue(Thread& self, Address key, std::size_t wakes,
                                                 Address to, std::size_t moves,
                                                 const Unchanged& unchanged) {
  if (!unchanged()) return std::nullopt;
  const std::size_t woken = wake_on(self, key, any_bit, wakes);
  std::size_t moved = 0;
  for (Sleeper& sleeper : sleepers_) {
    if (sleeper.key != key || moved == moves) continue;
    sleeper.key = to;
    ++moved;
  }
  return woken + moved;
}

}  // namespace subutai::guest
