// A semaphore's value is kept up to date in the program's own `sem_t`. So sem_getvalue needs no
// row, and a semaphore that no sem_init made, as with sem_open, starts with the right value.

#include <cerrno>
#include <ctime>
#include <limits>

#include "sw_stack/program/call.hpp"

namespace subutai::guest {
namespace {

SyncObject& use_semaphore(Call& call) {
  const auto value = [&] { return call.field<std::uint32_t>(0); };
  SyncObject* known = call.objects.find_current(
      call.task, call.argument(0), ObjectKind::Semaphore,
      [&](const SyncObject& semaphore) { return semaphore.departures_due() == value(); });
  if (known != nullptr) return *known;
  return call.objects.add(call.task, call.argument(0), {ObjectKind::Semaphore, value()});
}

void add_to_value(Call& call, std::int32_t amount) {
  call.task.memory().put<std::uint32_t>(call.argument(0), call.field<std::uint32_t>(0) + amount);
}

WaitResult take_permit(Call& call, WaitLimits limits) {
  SyncObject& semaphore =
      call.count_as(traces::Op::SemWait, use_semaphore(call), {limits.deadline});
  const WaitResult result = call.pthreads.sem_wait(call.thread, semaphore, limits);
  if (result == WaitResult::Woken) {
    add_to_value(call, -1);
  } else {
    call.event.reset();
  }
  return result;
}

CallEnd try_semaphore(Call& call) {
  const bool taken = take_permit(call, {.deadline = at_once}) == WaitResult::Woken;
  return taken ? CallEnd::returns(0) : CallEnd::fails(EAGAIN);
}

CallEnd wait_on_semaphore(Call& call, std::optional<Cycles> deadline) {
  if (!deadline) return CallEnd::fails(EINVAL);
  CLibrary& c_library = call.state.c_library;
  if (c_library.is_cancelled(call.task)) return CallEnd::cancel();
  const WaitResult result = c_library.cancellation_point(
      call.task, [&] { return take_permit(call, {.deadline = *deadline, .interruptible = true}); });
  if (result == WaitResult::Woken) return CallEnd::returns(0);
  if (c_library.is_cancelled(call.task)) return CallEnd::cancel();
  if (result == WaitResult::TimedOut) return CallEnd::fails(ETIMEDOUT);
  return call.task.restarts_call() ? CallEnd::restart() : CallEnd::fails(EINTR);
}

// The value is written first, since a waiter may free the semaphore before the post returns.
CallEnd post_semaphore(Call& call) {
  SyncObject& semaphore = use_semaphore(call);
  if (semaphore.departures_due() >= std::numeric_limits<std::int32_t>::max())
    return CallEnd::fails(EOVERFLOW);
  add_to_value(call, 1);
  Pthreads::sem_post(call.thread, call.count_as(traces::Op::SemPost, semaphore));
  return CallEnd::returns(0);
}

CallEnd destroy_semaphore(Call& call) {
  call.destroy(ObjectKind::Semaphore);
  return CallEnd::returns(0);
}

}  // namespace

CallFamily semaphore_calls() {
  static constexpr auto rows = std::to_array<CallRow>({
      {"sem_init", initialize_natively},
      {"sem_destroy", destroy_semaphore},
      {"sem_wait", [](Call& call) { return wait_on_semaphore(call, never); }},
      {"sem_trywait", try_semaphore},
      {"sem_timedwait",
       [](Call& call) { return wait_on_semaphore(call, call.deadline(CLOCK_REALTIME, 1)); }},
      {"sem_clockwait",
       [](Call& call) { return wait_on_semaphore(call, call.deadline(call.argument(1), 2)); }},
      {"sem_post", post_semaphore},
  });
  return rows;
}

}  // namespace subutai::guest
