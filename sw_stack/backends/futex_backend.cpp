// The software baseline: atomics on coherent memory, and a futex to sleep on.

#include "sw_stack/backends/on_futex.hpp"

namespace subutai::guest {
namespace {

class FutexMutex final : public OnFutex<Mutex, 1> {
 public:
  using OnFutex::OnFutex;

  void lock(Thread& self) override { take_as(self, locked, never); }
  bool lock_until(Thread& self, Cycles deadline) override {
    return take_as(self, locked, deadline);
  }
  // As in glibc, a thread that comes from a condition assumes that others sleep on the mutex, so
  // its unlock always enters the kernel.
  void lock_after_wait(Thread& self) override { take_as(self, contended, never); }

  void unlock(Thread& self) override {
    enter_and_read(self);
    record_owner(self);
    if (self.swap(state(), unlocked) == contended) futex().wake(self, state(), 1);
  }

  Address state() const { return word(0); }

 private:
  static constexpr Word unlocked = 0, locked = 1, contended = 2;

  // glibc writes the owner's id beside the state. Under contention that is a miss in the section.
  void record_owner(Thread& self) const { self.write_beside(state()); }

  bool take_as(Thread& self, Word mark, Cycles deadline) {
    const bool taken = change_state(self, mark, deadline);
    if (taken) record_owner(self);
    return taken;
  }

  /// `mark` is the state to leave if the mutex can be had without sleeping.
  bool change_state(Thread& self, Word mark, Cycles deadline) {
    enter_and_read(self);
    Word seen = self.compare_and_swap(state(), unlocked, mark);
    for (const Cycles end = spin_deadline(self, deadline); seen != unlocked && self.now() < end;) {
      seen = spin_while(self, state(), seen, end);
      if (seen == unlocked) seen = self.compare_and_swap(state(), unlocked, mark);
    }
    if (seen == unlocked) return true;
    if (self.now() >= deadline) return false;
    // As in glibc, a mutex that is marked already is not written again.
    if (self.load(state()) == contended &&
        sleep_while(self, state(), contended, {.deadline = deadline}) != WaitResult::Woken)
      return false;
    // A thread that was woken marks the mutex again even if its time is up, since other sleepers
    // depend on that mark.
    while (self.swap(state(), contended) != unlocked) {
      if (sleep_while(self, state(), contended, {.deadline = deadline}) != WaitResult::Woken)
        return false;
    }
    return true;
  }
};

class FutexBarrier final : public OnFutex<Barrier, 3> {
 public:
  using OnFutex::OnFutex;

  // Arrivals are never reset, so one atomic tells a thread its generation and whether it is last.
  void wait(Thread& self) override {
    enter_and_read(self);
    const Word arrival = self.fetch_and_add(arrivals(), 1);
    if ((arrival + 1) % count() == 0) {
      self.fetch_and_add(generation(), 1);
      if (count() > 1) futex().wake(self, generation(), Futex::everyone);
    } else {
      for (Word seen = 0; (seen = self.load(generation())) <= arrival / count();)
        wait_while(self, generation(), seen);
    }
    // glibc counts the threads that have left, so that the barrier can be destroyed safely.
    self.fetch_and_add(departures(), 1);
  }

 private:
  Address arrivals() const { return word(0); }
  Address generation() const { return word(1); }
  Address departures() const { return word(2); }
};

class FutexCondition final : public OnFutex<Condition, 2> {
 public:
  FutexCondition(const FutexLibrary& library, const ObjectSpec& spec)
      : OnFutex(library, spec),
        requeues_(library.spinning.params.broadcast == BroadcastKind::Requeue &&
                  !spec.hints.several_mutexes) {}

  WaitResult wait(Thread& self, Mutex& mutex, WaitLimits limits) override {
    enter(self);
    if (requeues_) {
      const auto* on_futex = dynamic_cast<const FutexMutex*>(&mutex);
      mutex_word_ = on_futex != nullptr ? std::optional(on_futex->state()) : std::nullopt;
    }
    self.fetch_and_add(waiters(), 1);
    const Word seen = self.load(sequence());
    mutex.unlock(self);
    const WaitResult result = wait_while(self, sequence(), seen, limits);
    self.fetch_and_add(waiters(), -1);
    mutex.lock_after_wait(self);
    return result;
  }

  void signal(Thread& self) override { wake(self, 1); }
  void broadcast(Thread& self) override { wake(self, Futex::everyone); }

 private:
  void wake(Thread& self, std::size_t how_many) {
    enter(self);
    if (self.load(waiters()) == 0) return;
    self.fetch_and_add(sequence(), 1);
    // The thread that wakes marks the mutex as contended, so each unlock then wakes the next.
    if (how_many > 1 && mutex_word_)
      return futex().wake_one_and_move_the_rest(self, sequence(), *mutex_word_);
    futex().wake(self, sequence(), how_many);
  }

  Address sequence() const { return word(0); }
  Address waiters() const { return word(1); }

  bool requeues_;
  std::optional<Address> mutex_word_;  // Stands for a third word of the line.
};

/// Prefers readers, as a default pthread_rwlock_t does.
class FutexRwLock final : public OnFutex<RwLock, 1> {
 public:
  using OnFutex::OnFutex;

  bool lock_until(Thread& self, bool exclusive, Cycles deadline) override {
    enter(self);
    const Word obstacles = exclusive ? ~sleepers : writer;
    for (;;) {
      const Word seen = self.load(state());
      if ((seen & obstacles) == 0) {
        if (change(self, seen, seen + (exclusive ? writer : one_reader))) return true;
      } else if (self.now() >= deadline) {
        return false;
      } else if ((seen & sleepers) != 0 || change(self, seen, seen | sleepers)) {
        sleep_while(self, state(), seen | sleepers, {.deadline = deadline});
      }
    }
  }

  void unlock(Thread& self) override {
    enter(self);
    for (;;) {
      const Word seen = self.load(state());
      const Word rest = seen - ((seen & writer) != 0 ? writer : one_reader);
      const bool only_sleepers_left = rest == sleepers;
      if (!change(self, seen, only_sleepers_left ? 0 : rest)) continue;
      if (only_sleepers_left) futex().wake(self, state(), Futex::everyone);
      return;
    }
  }

 private:
  static constexpr Word writer = 1, sleepers = 2, one_reader = 4;
  Address state() const { return word(0); }
  bool change(Thread& self, Word from, Word to) const {
    return self.compare_and_swap(state(), from, to) == from;
  }
};

class FutexSemaphore final : public OnFutex<Semaphore, 2> {
 public:
  using OnFutex::OnFutex;

  WaitResult wait(Thread& self, WaitLimits limits) override {
    enter(self);
    for (;;) {
      const Word seen = self.load(balance());
      if (seen + count() == 0) {
        if (self.now() >= limits.deadline) return WaitResult::TimedOut;
        self.fetch_and_add(sleepers(), 1);
        const WaitResult result = sleep_while(self, balance(), seen, limits);
        self.fetch_and_add(sleepers(), -1);
        if (result != WaitResult::Woken) return result;
      } else if (self.compare_and_swap(balance(), seen, seen - 1) == seen) {
        return WaitResult::Woken;
      }
    }
  }

  void post(Thread& self) override {
    enter(self);
    self.fetch_and_add(balance(), 1);
    if (self.load(sleepers()) != 0) futex().wake(self, balance(), 1);
  }

  std::uint64_t value(Thread& self) override {
    enter(self);
    return self.load(balance()) + count();
  }

 private:
  Address balance() const { return word(0); }  // Posts minus waits.
  Address sleepers() const { return word(1); }
};

class FutexBackend final : public Backend {
 public:
  FutexBackend(Backends& backends, std::string_view name)
      : backends_(backends), library_{backends.futex(), {backends, name}} {}

  std::unique_ptr<Mutex> make_mutex(const ObjectSpec& spec) override {
    return std::make_unique<FutexMutex>(library_, spec);
  }
  std::unique_ptr<Barrier> make_barrier(const ObjectSpec& spec) override {
    if (library_.spinning.params.barrier != BarrierKind::Futex)
      return make_spinning_barrier(library_.spinning, spec);
    return std::make_unique<FutexBarrier>(library_, spec);
  }
  std::unique_ptr<Condition> make_condition(const ObjectSpec& spec) override {
    return std::make_unique<FutexCondition>(library_, spec);
  }
  std::unique_ptr<Neocondition> make_neocondition(const ObjectSpec& spec) override {
    return std::make_unique<FutexNeocondition>(library_, spec);
  }
  std::unique_ptr<RwLock> make_rwlock(const ObjectSpec& spec) override {
    return std::make_unique<FutexRwLock>(library_, spec);
  }
  std::unique_ptr<Semaphore> make_semaphore(const ObjectSpec& spec) override {
    return std::make_unique<FutexSemaphore>(library_, spec);
  }
  std::unique_ptr<Location> make_location(const ObjectSpec& spec) override {
    return make_software_location(backends_, spec);
  }

 private:
  Backends& backends_;
  FutexLibrary library_;
};

}  // namespace

std::unique_ptr<Backend> make_futex_backend(Backends& backends, std::string_view name) {
  return std::make_unique<FutexBackend>(backends, name);
}

}  // namespace subutai::guest
