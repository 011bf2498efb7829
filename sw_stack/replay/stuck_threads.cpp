// What a replay knows of a waiting thread that the ledger does not: the predicates of its waits,
// and the stalls that the replay's own rules impose.

#include <fmt/core.h>

#include "sw_stack/replay/replay.hpp"
#include "sw_stack/workload/deadlock.hpp"

namespace subutai::guest {
namespace {

std::string describe_stall(const Stall& stall, const traces::Trace& trace) {
  const traces::Object& object = trace.objects[stall.at.object];
  switch (stall.rule) {
    case Stall::Rule::Guard:
      return fmt::format("the sections of {} '{}' below rank {} to end", kind_name(object.kind),
                         object.name, stall.at.rank);
    case Stall::Rule::PermitOrder:
      return fmt::format("permit {} of semaphore '{}', counted from 0", stall.at.rank, object.name);
    case Stall::Rule::AddedLock:
      break;
  }
  return fmt::format("a signal's sender to have had mutex '{}'", object.name);
}

std::string describe_turn(const SyncObject& location, Seat own, const traces::Trace& trace) {
  const auto name_at = [&](Seat seat) -> const std::string& {
    return trace.objects[location.turns->rotation().handles[seat]].name;
  };
  std::string text = fmt::format("handle '{}' on location '{}'", name_at(own), location.name);
  for (const Seat seat : location.turns->members()) {
    if (!location.turns->has_released(seat))
      return fmt::format("{}, behind '{}'", text, name_at(seat));
  }
  return text;
}

}  // namespace

// A waiter whose predicate is false may be woken, but it will only wait again.
bool Replay::holds_back(const Thread& thread) const {
  const Replayer& replayer = replayer_of(thread);
  const Wait* wait = process_->pthreads().ledger().wait_of(thread);
  return replayer.trace_thread().is_stalled() ||
         (wait != nullptr && wait->what == Wait::For::Signal && !replayer.predicate_holds());
}

std::string Replay::describe_wait(const Thread& thread) const {
  const Replayer& replayer = replayer_of(thread);
  if (replayer.trace_thread().is_stalled()) return describe_stall(replayer.last_stall(), trace);
  const Wait* wait = process_->pthreads().ledger().wait_of(thread);
  if (wait == nullptr) return "";
  if (wait->what == Wait::For::Turn) return describe_turn(*wait->object, wait->detail, trace);
  if (wait->what != Wait::For::Signal) return "";

  const std::string& condition = wait->object->name;
  const traces::Wait& terms = replayer.wait();
  if (replayer.predicate_holds() && object(terms.mutex).owner != nullptr) {
    return fmt::format("condition '{}' and then {}", condition,
                       describe_lock(*process_, object(terms.mutex)));
  }
  if (terms.recorded) {
    return fmt::format("signal {} of thread {} on condition '{}'", terms.signal, terms.sender,
                       condition);
  }
  return fmt::format("a signal on condition '{}', with '{}' at {} of {}", condition,
                     trace.objects[terms.variable].name, value_of(terms.variable), terms.threshold);
}

std::string Replay::doubt_about_deadlock() const {
  bool recorded = trace.recorded || std::ranges::any_of(trace.waits, &traces::Wait::recorded);
  std::optional<ObjectIndex> unordered;
  for (const traces::Program& program : trace.programs) {
    for (const traces::Event event : program.events) {
      if (!may_have_rank(event.op())) continue;
      if (event.rank() != traces::unranked) {
        recorded = true;
      } else if (!unordered && event.op() != traces::Op::Lock) {
        unordered = event.operand();
      }
    }
  }
  if (!recorded || !unordered) return "";
  const traces::Object& object = trace.objects[*unordered];
  return fmt::format(
      "The replay may be the cause, not the program: {} does not give the order in which {} '{}' "
      "was taken. Record the program again with this version, which writes it.",
      trace.source, kind_name(object.kind), object.name);
}

}  // namespace subutai::guest
