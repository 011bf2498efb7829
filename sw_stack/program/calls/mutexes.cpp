// Mutexes and conditions. C11's mtx_ and cnd_ functions need no rows, since they call these.

#include <cerrno>
#include <ctime>

#include "sw_stack/program/calls/static_object.hpp"

namespace subutai::guest {
namespace {

/// A `pthread_mutex_t`. Its type is read at each call, since a static initializer carries it.
struct ProgramMutex {
  enum Type : std::uint8_t { Normal, Recursive, ErrorChecking, Adaptive };

  ProgramMutex(Call& call, Address at) : address(at) {
    constexpr Address kind_offset = 16, mark_offset = 24;
    // These work together with the kernel, so they stay with glibc.
    constexpr std::uint32_t robust = 16, priority_inheriting = 32, priority_ceiling = 64;
    const auto kind = call.task.memory().get<std::uint32_t>(address + kind_offset);
    type = static_cast<Type>(kind & 3);
    if ((kind & (robust | priority_inheriting | priority_ceiling)) == 0)
      object = use_static_object(call, address, ObjectKind::Mutex, mark_offset);
  }

  bool checks_owner() const { return type == Recursive || type == ErrorChecking; }

  Address address;
  Type type{};
  SyncObject* object = nullptr;  ///< Null if it is left to glibc.
};

/// `error` is the result if the deadline comes first.
CallEnd lock_mutex(Call& call, Cycles deadline, int error) {
  const ProgramMutex mutex(call, call.argument(0));
  if (mutex.object == nullptr) return CallEnd::native();
  if (mutex.object->owner == &call.thread && mutex.checks_owner()) {
    if (mutex.type == ProgramMutex::ErrorChecking)
      return CallEnd::returns(error == EBUSY ? EBUSY : EDEADLK);
    call.holds().set(mutex.address, call.holds().count(mutex.address) + 1);
    return CallEnd::returns(0);
  }
  if (mutex.type == ProgramMutex::Recursive) call.holds().set(mutex.address, 0);
  return CallEnd::returns(call.lock(*mutex.object, deadline) ? 0 : error);
}

// A time is invalid only if the call would have to wait.
CallEnd lock_mutex_until(Call& call, std::uint64_t clock, std::size_t time_position) {
  if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) return CallEnd::returns(EINVAL);
  const std::optional<Cycles> deadline = call.deadline(clock, time_position);
  return lock_mutex(call, deadline.value_or(at_once), deadline ? ETIMEDOUT : EINVAL);
}

CallEnd unlock_mutex(Call& call) {
  const ProgramMutex mutex(call, call.argument(0));
  if (mutex.object == nullptr) return CallEnd::native();
  if (mutex.checks_owner() && mutex.object->owner != &call.thread) return CallEnd::returns(EPERM);
  const std::uint32_t depth =
      mutex.type == ProgramMutex::Recursive ? call.holds().count(mutex.address) : 0;
  if (depth > 0) {
    call.holds().set(mutex.address, depth - 1);
  } else {
    call.unlock(mutex.object);
  }
  return CallEnd::returns(0);
}

CallEnd destroy_mutex(Call& call) {
  const bool was_used = call.objects.find(call.argument(0), ObjectKind::Mutex) != nullptr;
  const SyncObject* mutex = was_used ? ProgramMutex(call, call.argument(0)).object : nullptr;
  if (mutex != nullptr && mutex->owner != nullptr) return CallEnd::returns(EBUSY);
  call.destroy(ObjectKind::Mutex);
  return CallEnd::native();
}

// glibc keeps the clock in `__wrefs`, which moved in 2.41. The other word is zero in either layout.
std::uint64_t clock_of_condition(const Call& call) {
  constexpr std::uint32_t monotonic = 2;
  const std::uint32_t flags = call.field<std::uint32_t>(28) | call.field<std::uint32_t>(36);
  return (flags & monotonic) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

// A signal's handler ends the wait as a spurious wake-up does, which POSIX allows.
CallEnd wait_on_condition(Call& call, std::optional<Cycles> deadline) {
  if (!deadline) return CallEnd::returns(EINVAL);
  const Address address = call.argument(0);
  const ProgramMutex mutex(call, call.argument(1));
  if (mutex.object == nullptr) {
    call.state.native_conditions.insert(address);
    return CallEnd::native();
  }
  call.state.native_conditions.erase(address);
  SyncObject& condition = call.objects.find_or_add(call.task, address, {ObjectKind::Condition});
  SyncObject* held = call.objects.find(mutex.address, ObjectKind::Mutex);
  if (held == nullptr || held->owner != &call.thread) return CallEnd::returns(EPERM);

  CLibrary& c_library = call.state.c_library;
  if (c_library.is_cancelled(call.task)) return CallEnd::cancel();
  const WaitResult result = c_library.cancellation_point(call.task, [&] {
    return call.pthreads.cond_wait(
        call.thread, call.count_as(traces::Op::CondWait, condition, {*deadline, held}), *held,
        {.deadline = *deadline, .interruptible = true});
  });
  call.missed_signal = result != WaitResult::Woken;
  // A thread that has used up a signal must return, or that signal would be lost.
  if (result != WaitResult::Woken && c_library.is_cancelled(call.task)) return CallEnd::cancel();
  return CallEnd::returns(result == WaitResult::TimedOut ? ETIMEDOUT : 0);
}

CallEnd notify_condition(Call& call, traces::Op op) {
  if (call.state.native_conditions.contains(call.argument(0))) return CallEnd::native();
  SyncObject& condition =
      call.objects.find_or_add(call.task, call.argument(0), {ObjectKind::Condition});
  Pthreads::cond_notify(call.thread, call.count_as(op, condition), op == traces::Op::CondBroadcast);
  return CallEnd::returns(0);
}

CallEnd destroy_condition(Call& call) {
  call.state.native_conditions.erase(call.argument(0));
  call.destroy(ObjectKind::Condition);
  return CallEnd::native();
}

}  // namespace

CallFamily mutex_calls() {
  using traces::Op;
  static constexpr auto rows = std::to_array<CallRow>({
      {"pthread_mutex_init", initialize_natively},
      {"pthread_mutex_destroy", destroy_mutex},
      {"pthread_mutex_lock", [](Call& call) { return lock_mutex(call, never, 0); }},
      {"pthread_mutex_trylock", [](Call& call) { return lock_mutex(call, at_once, EBUSY); }},
      {"pthread_mutex_timedlock",
       [](Call& call) { return lock_mutex_until(call, CLOCK_REALTIME, 1); }},
      {"pthread_mutex_clocklock",
       [](Call& call) { return lock_mutex_until(call, call.argument(1), 2); }},
      {"pthread_mutex_unlock", unlock_mutex},

      {"pthread_cond_init", initialize_natively},
      {"pthread_cond_destroy", destroy_condition},
      {"pthread_cond_wait", [](Call& call) { return wait_on_condition(call, never); }},
      {"pthread_cond_timedwait",
       [](Call& call) {
         return wait_on_condition(call, call.deadline(clock_of_condition(call), 2));
       }},
      {"pthread_cond_clockwait",
       [](Call& call) { return wait_on_condition(call, call.deadline(call.argument(2), 3)); }},
      {"pthread_cond_signal", [](Call& call) { return notify_condition(call, Op::CondSignal); }},
      {"pthread_cond_broadcast",
       [](Call& call) { return notify_condition(call, Op::CondBroadcast); }},
  });
  return rows;
}

}  // namespace subutai::guest
