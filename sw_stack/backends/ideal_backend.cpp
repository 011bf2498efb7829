// Synchronization that takes no time and serves waiters in order: the bound that no mechanism beats
// by being faster. It is bookkeeping on the host, so it makes no traffic.

#include <deque>

#include "sw_stack/backends/registry.hpp"

namespace subutai::guest {
namespace {

template <class Kind>
class Ideal : public Kind {
 public:
  ObjectHome home() const override { return {"ideal"}; }

 protected:
  bool has_waiters() const { return !waiters_.empty(); }
  std::size_t waiter_count() const { return waiters_.size(); }
  void enqueue(Thread& self) { waiters_.push_back(self); }

  WaitResult sleep(Thread& self, WaitLimits limits = {}) {
    enqueue(self);
    return await_wake(self, limits);
  }

  /// A thread that has reached a limit can still be woken before it runs again. Then that counts.
  WaitResult await_wake(Thread& self, WaitLimits limits) {
    const WaitResult result = self.scheduler().block(WaitReason::Library, limits);
    if (result == WaitResult::Woken) return result;
    if (self.has_early_wake(WaitReason::Library))
      return self.scheduler().block(WaitReason::Library);
    waiters_.erase(waiters_.iterator_to(self));
    return result;
  }

  bool wake_one() {
    if (waiters_.empty()) return false;
    Thread& waiter = take_first(waiters_);
    waiter.scheduler().wake(waiter, WaitReason::Library);
    return true;
  }

  void wake_all() {
    while (has_waiters()) wake_one();
  }

 private:
  Thread::WaitQueue waiters_;
};

class IdealMutex final : public Ideal<Mutex> {
 public:
  void lock(Thread& self) override { lock_until(self, never); }
  bool lock_until(Thread& self, Cycles deadline) override {
    return !std::exchange(owned_, true) || sleep(self, {.deadline = deadline}) == WaitResult::Woken;
  }
  void unlock(Thread& /*self*/) override { owned_ = wake_one(); }

 private:
  bool owned_ = false;
};

class IdealBarrier final : public Ideal<Barrier> {
 public:
  explicit IdealBarrier(std::uint32_t count) : count_(count) {}

  void wait(Thread& self) override {
    if (waiter_count() + 1 == count_) return wake_all();
    sleep(self);
  }

 private:
  std::uint32_t count_;
};

class IdealCondition final : public Ideal<Condition> {
 public:
  WaitResult wait(Thread& self, Mutex& mutex, WaitLimits limits) override {
    enqueue(self);
    mutex.unlock(self);
    const WaitResult result = await_wake(self, limits);
    mutex.lock(self);
    return result;
  }
  void signal(Thread& /*self*/) override { wake_one(); }
  void broadcast(Thread& /*self*/) override { wake_all(); }
};

class IdealNeocondition final : public Ideal<Neocondition> {
 public:
  Word sequence(Thread& /*self*/) override { return sequence_; }
  void wait(Thread& self, Word sequence) override {
    if (sequence == sequence_) sleep(self);
  }
  void notify(Thread& /*self*/, bool everyone) override {
    ++sequence_;
    if (everyone) return wake_all();
    wake_one();
  }

 private:
  Word sequence_ = 0;
};

class IdealRwLock final : public Ideal<RwLock> {
 public:
  bool lock_until(Thread& self, bool exclusive, Cycles deadline) override {
    // A reader that is already inside must not queue behind a writer that waits for it.
    const bool may_go_first = !has_waiters() || std::ranges::count(inside_, self.client) > 0;
    if (!may_go_first || !try_to_enter(exclusive)) {
      wishes_.push_back({&self, exclusive});
      if (sleep(self, {.deadline = deadline}) != WaitResult::Woken) {
        wishes_.erase(std::ranges::find(wishes_, &self, &Wish::thread));
        admit_waiters();  // Readers may have queued behind this writer.
        return false;
      }
    }
    inside_.push_back(self.client);
    return true;
  }

  void unlock(Thread& self) override {
    // A program may unlock for another thread.
    const auto own = std::ranges::find(inside_, self.client);
    inside_.erase(own != inside_.end() ? own : inside_.begin());
    --holders_;
    admit_waiters();
  }

 private:
  struct Wish {
    const Thread* thread;
    bool exclusive;
  };

  void admit_waiters() {
    while (has_waiters() && try_to_enter(wishes_.front().exclusive)) {
      wishes_.erase(wishes_.begin());
      wake_one();
    }
  }

  bool try_to_enter(bool exclusive) {
    if (holders_ > 0 && (exclusive || exclusive_)) return false;
    ++holders_;
    exclusive_ = exclusive;
    return true;
  }

  std::uint32_t holders_ = 0;
  bool exclusive_ = false;
  std::vector<Wish> wishes_;  // Of the waiters, in their order.
  std::vector<const Thread*> inside_;
};

class IdealSemaphore final : public Ideal<Semaphore> {
 public:
  explicit IdealSemaphore(std::uint64_t permits) : permits_(permits) {}

  WaitResult wait(Thread& self, WaitLimits limits) override {
    if (permits_ == 0) return sleep(self, limits);
    --permits_;
    return WaitResult::Woken;
  }
  std::uint64_t value(Thread& /*self*/) override { return permits_; }
  void post(Thread& /*self*/) override {
    if (!wake_one()) ++permits_;
  }

 private:
  std::uint64_t permits_;
};

class IdealLocation final : public Ideal<Location> {
 public:
  explicit IdealLocation(const Rotation& rotation)
      : rotation_(rotation), unreleased_(rotation.members(0).size()) {
    for (std::size_t seat = 0; seat < rotation.handles.size(); ++seat)
      permits_.emplace_back(seat < unreleased_ ? 1 : 0);
  }

  void acquire(Thread& self, Seat seat) override { permits_[seat].wait(self, {}); }
  void release(Thread& self) override {
    if (--unreleased_ > 0) return;
    turn_ = rotation_.after(turn_);
    unreleased_ = rotation_.members(turn_).size();
    for (const Seat seat : rotation_.members(turn_)) permits_[seat].post(self);
  }

 private:
  const Rotation& rotation_;
  std::uint64_t turn_ = 0;
  std::size_t unreleased_;
  std::deque<IdealSemaphore> permits_;
};

class IdealBackend final : public Backend {
 public:
  std::unique_ptr<Mutex> make_mutex(const ObjectSpec& /*spec*/) override {
    return std::make_unique<IdealMutex>();
  }
  std::unique_ptr<Barrier> make_barrier(const ObjectSpec& spec) override {
    return std::make_unique<IdealBarrier>(spec.count);
  }
  std::unique_ptr<Condition> make_condition(const ObjectSpec& /*spec*/) override {
    return std::make_unique<IdealCondition>();
  }
  std::unique_ptr<Neocondition> make_neocondition(const ObjectSpec& /*spec*/) override {
    return std::make_unique<IdealNeocondition>();
  }
  std::unique_ptr<RwLock> make_rwlock(const ObjectSpec& /*spec*/) override {
    return std::make_unique<IdealRwLock>();
  }
  std::unique_ptr<Semaphore> make_semaphore(const ObjectSpec& spec) override {
    return std::make_unique<IdealSemaphore>(spec.count);
  }
  std::unique_ptr<Location> make_location(const ObjectSpec& spec) override {
    return std::make_unique<IdealLocation>(*spec.rotation);
  }
};

}  // namespace

std::unique_ptr<Backend> make_ideal_backend(Backends& /*backends*/, std::string_view /*name*/) {
  return std::make_unique<IdealBackend>();
}

}  // namespace subutai::guest
