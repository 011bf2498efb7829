#include "traces/idioms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "traces/walk.hpp"
#include "traces/words.hpp"

namespace subutai::traces {
namespace {

/// A thread that takes one mutex over and over, and does next to nothing else, either polls or has
/// that much work to do. It polled if the loop ended as soon as another thread had come from other
/// work and taken the mutex, since that thread will have set the flag.
class PollFinder {
 public:
  explicit PollFinder(const Trace& trace)
      : in_host_time_(trace.time_base && trace.time_base->unit == TimeUnit::HostNanoseconds) {
    for (const Program& program : trace.programs) {
      loop_ = {};
      for_each_event(program, [&](Event event, std::size_t, std::uint64_t) { follow(event); });
      end_loop();
    }
    std::ranges::sort(arrivals_);
  }

  std::uint64_t acquisitions() const { return acquisitions_; }

  std::map<ObjectIndex, std::uint64_t> polls_by_mutex() const {
    std::map<ObjectIndex, std::uint64_t> polls;
    std::uint64_t passes = 0;
    for (const Loop& loop : loops_) {
      passes = loop.passes + (loop.resumed ? passes : 0);
      // The flag was set before the last pass or, if the loop takes the mutex once more to finish,
      // before the one ahead of it. Earlier arrivals would make that a likely coincidence.
      const auto& ranks = loop.last_ranks;
      if (has_arrival(loop.mutex, ranks[2], ranks[0]) &&
          !has_arrival(loop.mutex, ranks.back(), ranks[2]))
        polls[loop.mutex] += std::exchange(passes, 0);
    }
    return polls;
  }

 private:
  /// A pause this long between two passes is other work. A poll takes a few hundred cycles.
  static constexpr std::uint64_t work_cycles = 5000;
  /// In host time, a pause in a loop must be this long, since an interrupt also looks like work.
  static constexpr std::uint64_t interrupt_ns = 100'000;
  static constexpr std::size_t least_passes = 12;

  struct Loop {
    ObjectIndex mutex = 0;
    std::uint64_t passes = 0;
    bool resumed = false;  // It is the same loop as the one before, after a pause.
    std::array<std::uint64_t, least_passes> last_ranks{};  // The latest first.
  };

  void follow(Event event) {
    if (event.op() == Op::Compute) {
      cycles_ += event.value();
    } else if (event.op() == Op::Lock && event.rank() != unranked) {
      pass(event.operand(), event.rank());
    } else if (event.op() > Op::Yield && event != Event(Op::Unlock, loop_.mutex)) {
      end_loop();
    }
  }

  void pass(ObjectIndex mutex, std::uint64_t rank) {
    ++acquisitions_;
    if (mutex != loop_.mutex) end_loop();
    const bool may_be_interrupt = in_host_time_ && loop_.passes >= least_passes;
    if (std::exchange(cycles_, 0) >= (may_be_interrupt ? interrupt_ns : work_cycles))
      note_stretch();
    if (loop_.passes++ == 0) arrivals_.push_back({mutex, rank});
    loop_.mutex = mutex;
    std::shift_right(loop_.last_ranks.begin(), loop_.last_ranks.end(), 1);
    loop_.last_ranks.front() = rank;
  }

  void end_loop() {
    note_stretch();
    loop_.resumed = false;
  }

  void note_stretch() {
    if (loop_.passes >= least_passes) {
      loops_.push_back(loop_);
      loop_.resumed = true;
    }
    loop_.passes = 0;
  }

  bool has_arrival(ObjectIndex mutex, std::uint64_t after, std::uint64_t before) const {
    const auto next = std::ranges::upper_bound(arrivals_, Acquisition{mutex, after});
    return next != arrivals_.end() && *next < Acquisition{mutex, before};
  }

  bool in_host_time_;
  Loop loop_;
  std::uint64_t cycles_ = 0;  // Since the last pass.
  std::uint64_t acquisitions_ = 0;
  std::vector<Loop> loops_;
  std::vector<Acquisition> arrivals_;  // The first pass of each loop, however short.
};

}  // namespace

std::vector<ConditionBarrier> condition_barriers(const Trace& trace) {
  if (trace.waits.empty()) return {};
  // By condition, sender and the signal's number: the sender and all whom it woke.
  std::map<std::tuple<ObjectIndex, ThreadNumber, std::uint64_t>, std::set<ThreadNumber>> meetings;
  const std::vector<std::uint32_t> thread_counts = trace.threads_per_program();
  for (const Thread& thread : trace.threads) {
    // Ranges of threads are skipped, since a recording never has one.
    if (thread_counts[thread.program] > 1) continue;
    for_each_event(trace.programs[thread.program], [&](Event event, std::size_t, std::uint64_t) {
      if (event.op() != Op::CondWait || !trace.waits[event.value()].recorded) return;
      const Wait& wait = trace.waits[event.value()];
      meetings[{event.operand(), wait.sender, wait.signal}].insert({wait.sender, thread.number});
    });
  }

  struct Use {
    std::map<std::set<ThreadNumber>, std::multiset<ThreadNumber>> senders_by_team;
    std::size_t meetings = 0;
  };
  std::map<ObjectIndex, Use> uses;
  for (const auto& [signal, team] : meetings) {
    Use& use = uses[std::get<0>(signal)];
    use.senders_by_team[team].insert(std::get<1>(signal));
    ++use.meetings;
  }

  constexpr std::size_t least_rounds = 3, least_threads = 3;
  std::vector<ConditionBarrier> barriers;
  for (const auto& [condition, use] : uses) {
    for (const auto& [team, senders] : use.senders_by_team) {
      // A barrier needs a team that accounts for nearly all uses of the condition, and a sender
      // that varies. If one thread always sends, it is a master that hands out work.
      if (team.size() < least_threads || senders.size() < least_rounds ||
          *senders.begin() == *senders.rbegin() || 10 * senders.size() < 9 * use.meetings)
        continue;
      barriers.push_back({condition, team.size(), senders.size()});
    }
  }
  return barriers;
}

std::vector<std::string> find_condition_barriers(const Trace& trace) {
  std::vector<std::string> warnings;
  for (const auto& [condition, threads, rounds] : condition_barriers(trace)) {
    warnings.push_back(fmt::format(
        "condition {} and its mutex act as a barrier, at which {} threads meet {} times; no back "
        "end's own barrier is used for that, so build the program with pthread_barrier_wait to "
        "measure one",
        quote(trace.objects[condition].name), threads, rounds));
  }
  return warnings;
}

std::vector<std::string> find_polling(const Trace& trace) {
  const PollFinder finder(trace);
  std::vector<std::string> warnings;
  for (const auto& [mutex, polls] : finder.polls_by_mutex()) {
    if (100 * polls < 3 * finder.acquisitions()) continue;
    warnings.push_back(fmt::format(
        "threads seem to poll under mutex {}; the replay repeats every recorded poll, where the "
        "program would poll less often on a slower lock, so slow locks come out too slow; execute "
        "the program to compare back ends",
        quote(trace.objects[mutex].name)));
  }
  return warnings;
}

std::vector<std::string> warnings_about(const Trace& trace) {
  std::vector<std::string> warnings = trace.warnings;
  for (const auto find : {find_condition_barriers, find_polling})
    std::ranges::move(find(trace), std::back_inserter(warnings));
  return warnings;
}

std::vector<std::string> notes_about(const Trace& trace) {
  if (trace.time_base != unscaled_recording) return {};
  return {fmt::format(
      "a host nanosecond counts as one cycle here, which makes the work several times too short; "
      "new recordings have replay.cycles_per_host_ns={}",
      calibrated_nanoseconds.cycles_per_unit)};
}

}  // namespace subutai::traces
