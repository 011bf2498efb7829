#include "sw_stack/replay/signals.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "traces/idioms.hpp"
#include "traces/walk.hpp"

namespace subutai::guest {

using traces::ObjectIndex;
using traces::Op;

namespace {

// A wait in a loop or in a range of threads stands for many, which no recording has.
std::vector<bool> find_meeting_places(const traces::Trace& trace) {
  std::vector<bool> places(trace.objects.size());
  for (const traces::ConditionBarrier& barrier : traces::condition_barriers(trace))
    places[barrier.condition] = true;
  const auto threads_per_program = trace.threads_per_program();
  for (std::size_t program = 0; program < trace.programs.size(); ++program) {
    traces::for_each_event(
        trace.programs[program], [&](traces::Event event, std::size_t, std::uint64_t times) {
          if (event.op() == Op::CondWait && (times > 1 || threads_per_program[program] != 1))
            places[event.operand()] = false;
        });
  }
  return places;
}

}  // namespace

/// Finds the named signals of one sender, and where each is published.
struct RecordedSignals::Planner {
  struct Named {
    std::uint32_t signal = 0;
    std::uint32_t some_wait = 0;
    std::map<ObjectIndex, std::uint32_t> publications;  // By mutex.
  };
  std::map<std::pair<ObjectIndex, std::uint64_t>, Named> named;  // By condition and number.

  std::uint32_t add(RecordedSignals& all, ObjectIndex condition, const traces::Wait& wait,
                    std::uint32_t wait_index) {
    const auto [entry, new_signal] = named.try_emplace({condition, wait.signal});
    if (new_signal) {
      entry->second.signal = static_cast<std::uint32_t>(all.signals_.size());
      entry->second.some_wait = wait_index;
      all.signals_.push_back({condition});
    }
    ++all.signals_[entry->second.signal].absent;
    const auto [publication, new_publication] = entry->second.publications.try_emplace(
        wait.mutex, static_cast<std::uint32_t>(all.publications_.size()));
    if (new_publication) all.publications_.push_back({entry->second.signal, wait.mutex});
    return publication->second;
  }

  std::vector<SignalMark> find_marks(RecordedSignals& all, const traces::Program& program,
                                     const std::vector<bool>& acts_as_barrier) const {
    using enum SignalMark::Kind;
    constexpr std::uint64_t held = ~std::uint64_t{0};
    std::unordered_map<ObjectIndex, std::uint64_t> last_unlock, signals_sent;
    std::vector<SignalMark> marks;
    traces::Cursor cursor(program);
    for (std::uint64_t step = 0, missing = named.size(); missing > 0; ++step) {
      const traces::Event& event = *cursor.next();
      const ObjectIndex object = event.operand();
      if (event.op() == Op::Lock) last_unlock[object] = held;
      if (event.op() == Op::Unlock) last_unlock[object] = step;
      if (event.op() != Op::CondSignal && event.op() != Op::CondBroadcast) continue;
      const auto found = named.find({object, ++signals_sent[object]});
      if (found == named.end()) continue;
      --missing;
      Signal& signal = all.signals_[found->second.signal];
      signal.broadcast = event.op() == Op::CondBroadcast;
      // A sender can wait in another's place only if it holds the one mutex of all the waiters.
      const auto& publications = found->second.publications;
      const auto first_unlock = last_unlock.find(publications.begin()->first);
      signal.is_meeting = acts_as_barrier[object] && signal.broadcast && publications.size() == 1 &&
                          first_unlock != last_unlock.end() && first_unlock->second == held;
      if (signal.is_meeting) {
        marks.push_back({step, Meet, found->second.some_wait});
        continue;
      }
      for (const auto& [mutex, publication] : publications) {
        const auto unlock = last_unlock.find(mutex);
        if (unlock == last_unlock.end()) {
          marks.push_back({step, PublishWithoutMutex, publication, mutex});
        } else if (unlock->second == held) {
          marks.push_back({step, PublishAtSignal, publication, mutex});
        } else {
          marks.push_back({unlock->second, PublishAtUnlock, publication, mutex});
        }
      }
      marks.push_back({step, Send, found->second.signal});
    }
    std::ranges::stable_sort(marks, {}, &SignalMark::step);
    return marks;
  }
};

RecordedSignals::RecordedSignals(const traces::Trace& trace)
    : publication_of_(trace.waits.size()),
      marks_(trace.threads.size()),
      marks_left_(trace.threads.size()),
      conditions_(trace.objects.size()) {
  if (trace.waits.empty()) return;
  std::map<std::size_t, Planner> senders;
  for (const traces::Program& program : trace.programs) {
    traces::for_each_event(program, [&](const traces::Event& event, std::size_t, std::uint64_t) {
      if (event.op() != Op::CondWait) return;
      const traces::Wait& wait = trace.waits[event.value()];
      if (!wait.recorded) return;
      Planner& planner = senders[trace.find_thread(wait.sender).value()];
      publication_of_[event.value()] =
          planner.add(*this, event.operand(), wait, static_cast<std::uint32_t>(event.value()));
    });
  }
  const std::vector<bool> acts_as_barrier = find_meeting_places(trace);
  for (const auto& [thread, planner] : senders) {
    marks_[thread] =
        planner.find_marks(*this, trace.programs[trace.threads[thread].program], acts_as_barrier);
    marks_left_[thread] = marks_[thread];
  }
}

void RecordedSignals::mark_sent(std::uint32_t signal) {
  Signal& state = signals_[signal];
  state.sent = true;
  if (state.broadcast) return;
  TraceThreadList& owed = conditions_[state.condition].owed;
  owed.splice(owed.end(), state.waiters);
}

bool RecordedSignals::arrive(std::size_t wait) {
  if (--signals_[signal_of(wait)].absent > 0) return false;
  publish(publication_of_[wait]);
  mark_sent(signal_of(wait));
  return true;
}

std::uint64_t RecordedSignals::enter_wait(TraceThread& waiter) {
  Signal& own = signals_[signal_of(waiter.wait)];
  own.waiters.push_back(waiter);
  return conditions_[own.condition].signals_ended;
}

// Conditions wake their oldest waiter. A thread that came after every signal was over stood behind
// all who are owed one, so those are awake and only wait for a core. Passing on would never end.
bool RecordedSignals::may_have_taken_wakeup(ObjectIndex condition, std::uint64_t ticket) const {
  const ConditionState& state = conditions_[condition];
  return !state.owed.empty() && state.signals_begun > ticket;
}

void RecordedSignals::end_added_lock(ObjectIndex mutex) {
  added_locks_.erase(std::ranges::find(added_locks_, mutex));
  // All stalled threads are resumed. One that waits for another added lock checks, and stalls
  // again.
  after_added_lock_.clear_and_dispose([](TraceThread* thread) { thread->resume(); });
}

}  // namespace subutai::guest
