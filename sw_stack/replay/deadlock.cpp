#include "sw_stack/replay/deadlock.hpp"

#include <fmt/core.h>

#include <set>

namespace subutai::guest {
namespace {

/// Far longer than any wake-up takes to cross the chip.
constexpr Cycles wakeup_horizon = 100'000'000;

using Mutexes = std::set<const Pthreads::Entry*>;

/// Those that a waiter holds only between two tries.
Mutexes find_mutexes_held_in_passing(const std::deque<Replayer>& replayers) {
  Mutexes found;
  for (const Replayer& replayer : replayers) {
    if (!replayer.waits_in_vain()) continue;
    const Application& app = replayer.application();
    const Pthreads::Entry& mutex = app.pthreads.entry(replayer.wait().mutex);
    if (mutex.owner == &replayer.thread()) found.insert(&mutex);
  }
  return found;
}

bool is_stuck(const Replayer& replayer, Cycles quiet_cycles, const Mutexes& held_in_passing) {
  const Thread& thread = replayer.thread();
  if (!thread.placed() || thread.state() == Thread::State::Finished) return true;
  const Application& app = replayer.application();
  const auto [kind, subject, rank] = replayer.obstacle();
  // The ledger cannot tell whom a signal woke, or whether a reader queues behind a writer.
  const bool forgotten =
      replayer.actor().state() == Thread::State::Blocked && quiet_cycles > wakeup_horizon;
  const auto owned = [&](ObjectIndex lock) {
    const Pthreads::Entry& entry = app.pthreads.entry(lock);
    return entry.owner != nullptr && !held_in_passing.contains(&entry);
  };
  switch (kind) {
    case Obstacle::Kind::None:
      break;
    case Obstacle::Kind::Mutex:
      return owned(subject);
    case Obstacle::Kind::Barrier:
    case Obstacle::Kind::Permit:
      return app.pthreads.departures_due(subject) == 0;
    case Obstacle::Kind::Signal:
    case Obstacle::Kind::Variable:
      return !replayer.predicate_holds() || owned(replayer.wait().mutex) || forgotten;
    case Obstacle::Kind::Readers:
      return owned(subject) || app.pthreads.entry(subject).readers > 0;
    case Obstacle::Kind::Writer:
      return owned(subject) || forgotten;
    case Obstacle::Kind::Thread:
      return app.thread_numbered(subject).state() != Thread::State::Finished;
    case Obstacle::Kind::Handle:
      return !app.pthreads.turns(app.trace.handle(subject).location)
                  .is_offered(app.trace.handle(subject).seat);
    case Obstacle::Kind::Turn:
    case Obstacle::Kind::PermitTurn:
    case Obstacle::Kind::AddedLock:
      return replayer.trace_thread().is_stalled();
  }
  return false;
}

std::string describe_lock(const Application& app, ObjectIndex lock) {
  const Pthreads::Entry& entry = app.pthreads.entry(lock);
  const traces::Object& object = app.trace.objects[lock];
  const std::string name = fmt::format("{} '{}'", kind_name(object.kind), object.name);
  if (entry.owner == nullptr && entry.readers == 0) return name + ", which is being handed over";
  if (entry.owner == nullptr) return fmt::format("{}, held by {} reader(s)", name, entry.readers);
  return fmt::format("{}, held by thread {}{}", name, app.number_of(*entry.owner),
                     entry.owner->state() == Thread::State::Finished ? ", which has ended" : "");
}

std::string describe_wait(const Replayer& replayer, ObjectIndex condition) {
  const Application& app = replayer.application();
  const traces::Wait& terms = replayer.wait();
  const std::string& name = app.trace.objects[condition].name;
  if (replayer.predicate_holds() && app.pthreads.entry(terms.mutex).owner != nullptr) {
    return fmt::format("condition '{}' and then {}", name, describe_lock(app, terms.mutex));
  }
  if (terms.recorded) {
    return fmt::format("signal {} of thread {} on condition '{}'", terms.signal, terms.sender,
                       name);
  }
  return fmt::format("a signal on condition '{}', with '{}' at {} of {}", name,
                     app.trace.objects[terms.variable].name, app.value_of(terms.variable),
                     terms.threshold);
}

std::string describe_turn(const Application& app, const traces::Handle& handle) {
  const auto& objects = app.trace.objects;
  const Turns& turns = app.pthreads.turns(handle.location);
  std::string text = fmt::format("handle '{}' on location '{}'", objects[handle.handle].name,
                                 objects[handle.location].name);
  for (const Seat seat : turns.members()) {
    if (turns.has_released(seat)) continue;
    return fmt::format("{}, behind '{}'", text,
                       objects[app.trace.rotation(handle.location).handles[seat]].name);
  }
  return text;
}

std::string describe_obstacle(const Replayer& replayer) {
  const Application& app = replayer.application();
  const auto [kind, subject, rank] = replayer.obstacle();
  if (kind == Obstacle::Kind::Thread) return fmt::format("thread {} to end", subject);
  const traces::Object& object = app.trace.objects[subject];
  switch (kind) {
    case Obstacle::Kind::Barrier:
      return fmt::format("barrier '{}', which {} of {} threads have reached", object.name,
                         app.pthreads.entry(subject).arrivals % object.count, object.count);
    case Obstacle::Kind::Signal:
    case Obstacle::Kind::Variable:
      return describe_wait(replayer, subject);
    case Obstacle::Kind::Handle:
      return describe_turn(app, app.trace.handle(subject));
    case Obstacle::Kind::Permit:
      return fmt::format("a post on semaphore '{}'", object.name);
    case Obstacle::Kind::Turn:
      return fmt::format("the sections of {} '{}' below rank {} to end", kind_name(object.kind),
                         object.name, rank);
    case Obstacle::Kind::PermitTurn:
      return fmt::format("permit {} of semaphore '{}', counted from 0", rank, object.name);
    default:
      return describe_lock(app, subject);
  }
}

}  // namespace

bool is_deadlocked(const std::deque<Replayer>& replayers, Cycles quiet_cycles) {
  const Mutexes held_in_passing = find_mutexes_held_in_passing(replayers);
  return std::ranges::all_of(
      replayers, [&](const Replayer& one) { return is_stuck(one, quiet_cycles, held_in_passing); });
}

std::string describe_waiting_threads(const std::deque<Replayer>& replayers) {
  struct Run {
    traces::ThreadNumber first, last;
    std::string place, obstacle;
  };
  std::vector<Run> runs;
  std::vector<const Replayer*> by_identity(replayers.size());
  for (const Replayer& replayer : replayers)
    by_identity[index(replayer.thread().identity())] = &replayer;
  for (const Replayer* one : by_identity) {
    const Replayer& replayer = *one;
    if (replayer.obstacle().kind == Obstacle::Kind::None) continue;
    const Application& app = replayer.application();
    const traces::ThreadNumber number = app.number_of(replayer.thread());
    Run run{number, number, replayer.place(), describe_obstacle(replayer)};
    if (!runs.empty() && runs.back().last + 1 == number && runs.back().place == run.place &&
        runs.back().obstacle == run.obstacle) {
      runs.back().last = number;
    } else {
      runs.push_back(std::move(run));
    }
  }
  std::string text;
  for (const auto& [first, last, place, obstacle] : runs) {
    const std::string who = first == last ? fmt::format("thread {} waits", first)
                                          : fmt::format("threads {}-{} wait", first, last);
    text += fmt::format("\n  {}: {} for {}", place, who, obstacle);
  }
  return text;
}

std::string doubt_about_deadlock(const traces::Trace& trace) {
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
      "\nThe replay may be the cause, not the program: {} does not give the order in which {} '{}' "
      "was taken. Record the program again with this version, which writes it.",
      trace.source, kind_name(object.kind), object.name);
}

}  // namespace subutai::guest
