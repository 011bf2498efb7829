#pragma once

#include <span>

#include "sw_stack/program/c_library.hpp"
#include "sw_stack/program/event_log.hpp"
#include "sw_stack/program/objects.hpp"

namespace subutai::guest {

/// How a call that was taken over ends.
struct CallEnd {
  enum class Kind : std::uint8_t {
    Return,   ///< With `value`.
    Fail,     ///< With -1, and `value` in `errno`.
    Native,   ///< The program's own function runs after all.
    Restart,  ///< It is made again, after a signal's handler.
    Cancel,
  };

  static CallEnd returns(int value) { return {Kind::Return, value}; }
  static CallEnd fails(int error) { return {Kind::Fail, error}; }
  static CallEnd native() { return {Kind::Native}; }
  static CallEnd restart() { return {Kind::Restart}; }
  static CallEnd cancel() { return {Kind::Cancel}; }

  Kind kind{};
  int value = 0;
};

/// The locks that a thread holds more often than their back end knows: a recursive mutex, or a
/// reader-writer lock that it reads.
class Holds {
 public:
  std::uint32_t count(Address lock) const;
  void set(Address lock, std::uint32_t count);

 private:
  std::vector<std::pair<Address, std::uint32_t>> counts_;
};

/// What all of a program's calls share.
struct CallState {
  Objects objects;
  CLibrary c_library;
  ExecutionObserver* observer = nullptr;
  std::deque<Holds> holds{};  ///< By task.
  /// Those last waited on with a mutex that is left to glibc, which must then signal them too.
  std::set<Address> native_conditions{};
};

/// One call, by a task that stands at the function's entry.
class Call {
 public:
  Call(Task& caller, CallState& shared);

  std::uint64_t argument(std::size_t position) const {
    return task.hart().registers.x[riscv::abi::a0 + position];
  }
  /// A field of the object that the first argument points to.
  template <class Value>
  Value field(Address offset) const {
    return task.memory().get<Value>(argument(0) + offset);
  }
  /// The end of a timed wait, by the `timespec` that this argument points to. Nothing if that or
  /// the clock is invalid.
  std::optional<Cycles> deadline(std::uint64_t clock, std::size_t position) const;
  Holds& holds() const;

  /// Counts the call as this event, and returns the object.
  SyncObject& count_as(traces::Op op, SyncObject& object, const CallTerms& terms = {});
  /// Takes the mutex, unless the deadline comes first. Only a lock that succeeds is counted.
  bool lock(SyncObject& mutex, Cycles deadline = never);
  /// Does nothing unless some thread holds the mutex.
  void unlock(SyncObject* mutex);
  /// Ends the life of the object at the first argument, if it is of this kind.
  void destroy(ObjectKind kind);

  Task& task;
  Thread& thread;
  Pthreads& pthreads;
  CallState& state;
  Objects& objects;
  std::optional<CallEvent> event;
  bool missed_signal = false;  ///< A wait on a condition counts even if it gives up.

 private:
  Cycles begin_;
};

/// One function that a back end takes over.
struct CallRow {
  std::string_view name;
  CallEnd (*run)(Call& call) = nullptr;
};
/// All the functions of one type. Either each of them is taken over, or none.
using CallFamily = std::span<const CallRow>;

/// With the conditions, since glibc's wait works on the inside of its mutex.
CallFamily mutex_calls();
CallFamily spin_lock_calls();
CallFamily rwlock_calls();
CallFamily barrier_calls();
CallFamily semaphore_calls();
CallFamily openmp_lock_calls();

/// For an `_init` function: the address begins a new life, and glibc fills in the object.
CallEnd initialize_natively(Call& call);

}  // namespace subutai::guest
