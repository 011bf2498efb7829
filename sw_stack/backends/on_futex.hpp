#pragma once

// What the objects that sleep on a futex have in common.

#include "sw_stack/backends/spinning.hpp"

namespace subutai::guest {

/// What all objects of the `futex` back end share.
struct FutexLibrary {
  Futex& futex;
  Spinning spinning;
};

/// An object is `Words` words of memory, all zero at first.
template <class Kind, unsigned Words>
class OnFutex : public Kind {
 public:
  OnFutex(const FutexLibrary& library, const ObjectSpec& spec)
      : library_(library),
        first_(Words == 1 ? library.spinning.memory.take_word(spec) : library.spinning.new_line()),
        count_(spec.count) {}

  void dispose(Thread& self) override { library_.spinning.memory.give_back(self, first_, Words); }
  ObjectHome home() const override { return {library_.spinning.name}; }

 protected:
  void enter(Thread& self) const { library_.spinning.enter(self); }
  /// glibc reads a mutex's type and a barrier's count before its first atomic. A line that another
  /// core has written therefore takes two misses: one to share it and one to own it.
  void enter_and_read(Thread& self) const {
    enter(self);
    self.load(first_);
  }
  Cycles spin_deadline(const Thread& self, Cycles deadline) const {
    return std::min(deadline, self.now() + library_.spinning.params.futex_spin_cycles);
  }
  Word spin_while(Thread& self, Address address, Word value, Cycles deadline) const {
    return library_.spinning.spin_while(self, address, value, deadline);
  }
  /// A word that has changed counts as a wake-up.
  WaitResult sleep_while(Thread& self, Address address, Word value, WaitLimits limits) const {
    const Futex::Result result = futex().wait(self, address, value, limits);
    if (result == Futex::Result::TimedOut) return WaitResult::TimedOut;
    return result == Futex::Result::Interrupted ? WaitResult::Interrupted : WaitResult::Woken;
  }
  /// Spins first, if `locks.futex_spin_cycles` says so.
  WaitResult wait_while(Thread& self, Address address, Word value, WaitLimits limits = {}) const {
    const Cycles deadline = spin_deadline(self, limits.deadline);
    if (deadline > self.now() && spin_while(self, address, value, deadline) != value)
      return WaitResult::Woken;
    return sleep_while(self, address, value, limits);
  }
  Futex& futex() const { return library_.futex; }
  Address word(unsigned n) const { return field(first_, n); }
  std::uint32_t count() const { return count_; }

 private:
  const FutexLibrary& library_;
  Address first_;
  std::uint32_t count_;
};

class FutexNeocondition final : public OnFutex<Neocondition, 2> {
 public:
  using OnFutex::OnFutex;

  Word sequence(Thread& self) override {
    enter(self);
    return self.load(number());
  }

  void wait(Thread& self, Word sequence) override { wait_within(self, sequence, {}); }
  WaitResult wait_within(Thread& self, Word sequence, WaitLimits limits) {
    enter(self);
    self.fetch_and_add(waiters(), 1);
    const WaitResult result = wait_while(self, number(), sequence, limits);
    self.fetch_and_add(waiters(), -1);
    return result;
  }

  void notify(Thread& self, bool everyone) override {
    enter(self);
    self.fetch_and_add(number(), 1);
    if (self.load(waiters()) != 0) futex().wake(self, number(), everyone ? Futex::everyone : 1);
  }

 private:
  Address number() const { return word(0); }
  Address waiters() const { return word(1); }
};

}  // namespace subutai::guest
