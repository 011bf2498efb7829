#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "sim/random.hpp"
#include "sim/types.hpp"
#include "traces/builder.hpp"
#include "traces/fit/phase_model.hpp"
#include "traces/generators/list_scheduler.hpp"
#include "traces/generators/script.hpp"
#include "traces/limits.hpp"

namespace subutai::traces {
namespace {

/// This much of a routine is taken to be the cost of getting from one call to the next, which more
/// threads do not share out. An empty phase of a recording lasts 120 to 200 cycles.
constexpr double overhead_cycles = 200;

/// Writes a model's trace for teams of a new size.
class Synthesis {
 public:
  Synthesis(const PhaseModel& model, std::uint32_t team_size, double length, std::uint64_t seed,
            Script::Purpose purpose)
      : model_(model),
        trace_(model.trace),
        team_size_(team_size),
        length_(length),
        random_(seed),
        builds_(purpose == Script::Purpose::Build),
        builder_(trace_.source) {}

  void write() {
    number_threads();
    for (const Object& object : trace_.objects) counts_.push_back(object.count);
    for (const Team& team : model_.teams) resize_barriers(team);
    for (const ThreadNumber independent : model_.independent_threads) {
      enter(new_threads_.at(independent).first);
      const Thread& thread = trace_.threads[trace_.find_thread(independent).value()];
      for (const Event event : trace_.programs[thread.program].events) copy(event);
    }
    for (const Team& team : model_.teams) write_team(team);
  }

  Trace finish() && { return std::move(builder_).finish(); }

 private:
  /// The new threads that a `create` or `join` of a recorded thread stands for.
  struct NewThreads {
    ThreadNumber first, end;
  };

  void number_threads() {
    std::map<ThreadNumber, const Team*> in_order;
    for (const ThreadNumber independent : model_.independent_threads)
      in_order[independent] = nullptr;
    for (const Team& team : model_.teams) in_order[team.members[0]] = &team;
    ThreadNumber next = 0;
    for (const auto& [number, team] : in_order) {
      if (std::uint64_t{next} + team_size_ > limits::threads) {
        builder_.refuse("its teams would have more than {} threads in all; ask for fewer",
                        limits::threads);
      }
      new_threads_[number] = {next, next + 1};
      ++next;
      if (team == nullptr) continue;
      const std::uint64_t followers = team->members.size() - 1;
      const auto bound = [&](std::uint64_t follower) {
        return static_cast<ThreadNumber>(next + follower * (team_size_ - 1) / followers);
      };
      for (std::uint64_t follower = 0; follower < followers; ++follower) {
        new_threads_[team->members[follower + 1]] = {bound(follower), bound(follower + 1)};
      }
      next += team_size_ - 1;
    }
  }

  void resize_barriers(const Team& team) {
    std::set<ObjectIndex> used;
    for (const Phase& phase : team.phases) {
      if (phase.barrier) used.insert(*phase.barrier);
    }
    for (const ObjectIndex barrier : used) counts_[barrier] += team_size_ - model_.team_size();
  }

  /// A run of self-contained phases is cut short, or started over, to reach its new length.
  void write_team(const Team& team) {
    double owed = 0.5;
    for (auto next = team.phases.begin(); next != team.phases.end();) {
      const auto stop = std::ranges::find(next, team.phases.end(), false, &Phase::self_contained);
      const std::span run(next, stop);
      owed += static_cast<double>(run.size()) * length_;
      const auto count = static_cast<std::size_t>(owed);
      owed -= static_cast<double>(count);
      for (std::size_t at = 0; at < count; ++at) write_phase(team, run[at % run.size()]);
      write_phase(team, *stop);  // The last phase is never self-contained.
      next = stop + 1;
    }
  }

  void write_phase(const Team& team, const Phase& phase) {
    const ThreadNumber first = new_threads_.at(team.members[0]).first;
    ListScheduler scheduler;
    for (std::uint32_t member = 0; member < team_size_; ++member) {
      const Segment& routine =
          phase.routines[member == 0 ? 0 : 1 + random_.below(team.members.size() - 1)];
      const std::uint64_t cycles = routine_cycles(team, phase, member == 0);
      enter(first + member);
      copy(routine, cycles);
      scheduler.add_worker(cycles + routine.locked_cycles);
    }
    for (const Segment& task : phase.tasks) {
      enter(first + scheduler.assign(task.cycles + task.locked_cycles));
      copy(task, task.cycles);
    }
    for (std::uint32_t member = 0; member < team_size_ && phase.barrier; ++member) {
      enter(first + member);
      copy(Event(Op::BarrierWait, *phase.barrier));
    }
  }

  /// The computing time of one routine in a team of the new size. The team's total work is divided
  /// among the new members, and what the leader does beyond the median stays serial. A follower's
  /// deviation from the median scales with the median's square root, like a sum of independent
  /// delays.
  std::uint64_t routine_cycles(const Team& team, const Phase& phase, bool leader) {
    const auto old_median = static_cast<double>(phase.median_cycles);
    const double fixed = std::min(old_median, overhead_cycles);
    const double median = fixed + (old_median - fixed) * model_.team_size() / team_size_;
    const double shrink = old_median == 0 ? 1 : median / old_median;
    double difference = static_cast<double>(phase.routines[0].cycles) - old_median;
    if (!leader) {
      const std::vector<float>& spread = team.spreads.at(Team::spread_class(phase.median_cycles));
      const double drawn = spread[random_.below(spread.size())] * std::max(old_median, 1.0);
      difference = (drawn - old_median) * std::sqrt(shrink);
    } else if (difference < 0) {
      difference *= shrink;
    }
    return static_cast<std::uint64_t>(std::clamp(median + difference + 0.5, 0.0, 0x1p62));
  }

  /// Copies the events, and scales the computing outside critical sections to add up to `cycles`.
  void copy(const Segment& segment, std::uint64_t cycles) {
    if (segment.cycles == 0 && cycles > 0) add(Event(Op::Compute, 0, cycles));
    const auto stretched = [&](std::uint64_t old_cycles) {
      return static_cast<std::uint64_t>(Wide{old_cycles} * cycles / segment.cycles);
    };
    std::uint64_t passed = 0;
    int held = 0;
    for (std::uint32_t at = segment.begin; at < segment.end; ++at) {
      const Event event = model_.events[at];
      if (acquires(event.op())) ++held;
      if (releases(event.op())) --held;
      if (event.op() != Op::Compute || held > 0) {
        copy(event);
      } else if (event.value() > 0) {
        const std::uint64_t before = stretched(passed);
        passed += event.value();
        add(Event(Op::Compute, 0, stretched(passed) - before));
      }
    }
  }

  /// Ranks are dropped, since they describe the recorded threads.
  void copy(Event event) {
    const Op op = event.op();
    if (op == Op::Create || op == Op::Join) {
      for (ThreadNumber thread = event.operand(); thread <= event.value(); ++thread) {
        const NewThreads new_threads = new_threads_.at(thread);
        if (new_threads.first < new_threads.end)
          add(Event(op, new_threads.first, new_threads.end - 1));
      }
    } else if (op == Op::CondWait) {
      const Wait& wait = trace_.waits[event.value()];
      const ObjectIndex condition = object(event.operand());
      ++events_;
      if (builds_)
        builder_.add_wait(condition, {.mutex = object(wait.mutex),
                                      .recorded = true,
                                      .sender = new_threads_.at(wait.sender).first,
                                      .signal = wait.signal});
    } else if (may_have_rank(op)) {
      add(Event::ranked(op, object(event.operand()), unranked));
    } else if (op == Op::BarrierInit) {
      add(Event(op, object(event.operand()), counts_[event.operand()]));
    } else {
      add(names_object(op) ? Event(op, object(event.operand()), event.value()) : event);
    }
  }

  ObjectIndex object(ObjectIndex recorded) {
    return builder_.object(trace_.objects[recorded].name, trace_.objects[recorded].kind);
  }

  void enter(ThreadNumber thread) {
    // The start of a section counts as an event, since it takes as much memory.
    ++events_;
    if (builds_) builder_.start_section(thread, thread);
  }

  void add(Event event) {
    if (++events_ > max_generated_events) {
      builder_.refuse(
          "the new trace has more than {} events; ask for fewer threads or a shorter run",
          max_generated_events);
    }
    if (builds_) builder_.add(event);
  }

  const PhaseModel& model_;
  const Trace& trace_;
  std::uint32_t team_size_;
  double length_;
  Random random_;
  bool builds_;
  TraceBuilder builder_;
  std::map<ThreadNumber, NewThreads> new_threads_;
  std::vector<std::uint32_t> counts_;  // By recorded object.
  std::uint64_t events_ = 0;
};

}  // namespace

Trace PhaseModel::generate(std::uint64_t thread_count, double length, std::uint64_t seed) const {
  const std::uint32_t count = checked_threads(thread_count);
  if (count <= independent_threads.size()) {
    throw InputError("{}: {} of its threads are in no team; ask for at least {} threads",
                     trace.source, independent_threads.size(), independent_threads.size() + 1);
  }
  if (std::isnan(length) || length <= 0 || length > max_length) {
    throw InputError("the length is {}; it must be above 0 and at most {}", length, max_length);
  }
  const auto can_stretch = [](const Team& team) {
    return std::ranges::any_of(team.phases, &Phase::self_contained);
  };
  if (length != 1 && std::ranges::none_of(teams, can_stretch)) {
    throw InputError(
        "{}: its length cannot change, since every phase involves a condition or a "
        "thread outside the team; keep the length at 1",
        trace.source);
  }
  const std::uint32_t size = count - static_cast<std::uint32_t>(independent_threads.size());
  Synthesis(*this, size, length, seed, Script::Purpose::Count).write();
  Synthesis synthesis(*this, size, length, seed, Script::Purpose::Build);
  synthesis.write();
  Trace fitted = std::move(synthesis).finish();
  fitted.warnings = trace.warnings;
  fitted.time_base = trace.time_base;
  return fitted;
}

}  // namespace subutai::traces
