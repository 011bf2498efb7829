#include "sw_stack/program/call.hpp"

#include <algorithm>
#include <ctime>

namespace subutai::guest {

std::uint32_t Holds::count(Address lock) const {
  const auto held = std::ranges::find(counts_, lock, &decltype(counts_)::value_type::first);
  return held == counts_.end() ? 0 : held->second;
}

void Holds::set(Address lock, std::uint32_t count) {
  std::erase_if(counts_, [&](const auto& held) { return held.first == lock; });
  if (count > 0) counts_.emplace_back(lock, count);
}

Call::Call(Task& caller, CallState& shared)
    : task(caller),
      thread(caller.thread()),
      pthreads(caller.process().process().pthreads()),
      state(shared),
      objects(shared.objects),
      begin_(thread.now()) {}

std::optional<Cycles> Call::deadline(std::uint64_t clock, std::size_t position) const {
  if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC) return std::nullopt;
  if (argument(position) == 0) return never;
  const auto [seconds, nanoseconds] =
      task.memory().get<std::array<std::int64_t, 2>>(argument(position));
  if (nanoseconds < 0 || nanoseconds >= 1'000'000'000) return std::nullopt;
  return task.process().deadline_at(static_cast<int>(clock), seconds, nanoseconds);
}

Holds& Call::holds() const {
  if (task.number() >= state.holds.size()) state.holds.resize(task.number() + 1);
  return state.holds[task.number()];
}

SyncObject& Call::count_as(traces::Op op, SyncObject& object, const CallTerms& terms) {
  if (state.observer != nullptr) state.observer->call_began(task, op, object, terms);
  event = CallEvent{op, begin_};
  if (task.process().process().kernel().observer() != nullptr) event->object = object.name;
  return object;
}

bool Call::lock(SyncObject& mutex, Cycles deadline) {
  count_as(traces::Op::Lock, mutex, {deadline});
  CallEvent& counted = event.value();
  if (deadline == never) {
    counted.queued = pthreads.lock(thread, mutex);
    return true;
  }
  counted.queued = mutex.owner != nullptr;
  if (pthreads.lock_until(thread, mutex, deadline)) return true;
  event.reset();
  return false;
}

void Call::unlock(SyncObject* mutex) {
  if (mutex != nullptr && mutex->owner != nullptr)
    pthreads.unlock(thread, count_as(traces::Op::Unlock, *mutex));
}

void Call::destroy(ObjectKind kind) {
  if (SyncObject* object = objects.find(argument(0), kind)) count_as(traces::Op::Destroy, *object);
  objects.remove(task, argument(0));
}

CallEnd initialize_natively(Call& call) {
  call.objects.remove(call.task, call.argument(0));
  return CallEnd::native();
}

}  // namespace subutai::guest
