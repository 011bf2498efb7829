#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <span>

#include "sim/types.hpp"
#include "traces/checks.hpp"
#include "traces/fit/phase_model.hpp"
#include "traces/idioms.hpp"
#include "traces/summary.hpp"
#include "traces/walk.hpp"
#include "traces/words.hpp"

namespace subutai::traces {
namespace {

constexpr std::uint64_t max_fitted_events = 50'000'000;

/// Whether other threads depend on the event, so that it must be neither repeated nor dropped.
bool others_depend_on(Op op) {
  return op == Op::CondSignal || op == Op::CondBroadcast || op == Op::Create || op == Op::Join;
}

bool is_self_contained(Op op) { return op <= Op::Yield || acquires(op) || releases(op); }

const Program& program_for(const Trace& trace, ThreadNumber thread) {
  return trace.programs[trace.threads[trace.find_thread(thread).value()].program];
}

/// Finds the teams, and refuses what the model cannot describe.
class TeamFinder {
 public:
  explicit TeamFinder(PhaseModel& model) : model_(model), trace_(model.trace) {}

  void run() {
    check_size();
    std::map<std::vector<ObjectIndex>, std::vector<ThreadNumber>> by_barriers;
    for (const Thread& thread : trace_.threads) {
      by_barriers[barriers_of(thread)].push_back(thread.number);
    }
    for (auto& [barriers, threads] : by_barriers) {
      for (const ObjectIndex barrier : std::set(barriers.begin(), barriers.end())) {
        users_[barrier] += threads.size();
      }
      if (barriers.empty() || threads.size() == 1) {
        model_.independent_threads.insert(model_.independent_threads.end(), threads.begin(),
                                          threads.end());
      } else {
        put_leader_first(threads);
        model_.teams.push_back({.members = std::move(threads), .phases = {}, .spreads = {}});
      }
    }
    check_teams();
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError("{}: cannot fit: {}", trace_.source, reason);
  }

  void check_size() const {
    const TraceSummary summary = summarize(trace_);
    const bool marks_only_region = std::ranges::all_of(trace_.objects, [](const Object& object) {
      return object.kind != ObjectKind::Mark || object.name == "roi_begin" ||
             object.name == "roi_end";
    });
    for (const Op op : {Op::Migrate, Op::Mark, Op::Handle}) {
      if (summary.events[index(op)] == 0 || (op == Op::Mark && marks_only_region)) continue;
      throw InputError("{}: a phase model has no place for '{}' lines", trace_.source, keyword(op));
    }
    if (summary.events[index(Op::BarrierWait)] == 0) {
      const std::vector<std::string> home_made = find_condition_barriers(trace_);
      refuse(fmt::format(
          "no thread waits at a barrier, and only barrier-phased programs can be fitted{}",
          home_made.empty() ? "" : "; " + home_made.front()));
    }
    if (std::accumulate(summary.events.begin(), summary.events.end(), std::uint64_t{0},
                        saturating_add) > max_fitted_events) {
      refuse(
          fmt::format("it executes more than {} events; record a shorter run", max_fitted_events));
    }
  }

  std::vector<ObjectIndex> barriers_of(const Thread& thread) const {
    const Program& program = trace_.programs[thread.program];
    std::vector<ObjectIndex> barriers;
    int held = 0;
    for (Cursor cursor(program); const Event* event = cursor.next();) {
      if (acquires(event->op())) ++held;
      if (releases(event->op())) --held;
      if (event->op() == Op::BarrierWait) barriers.push_back(event->operand());
      check_event(*event, held, {trace_, program, cursor.position()});
    }
    if (held > 0) {
      refuse(fmt::format("thread {} ends holding a lock, which is safe only in the recorded order",
                         thread.number));
    }
    return barriers;
  }

  void check_event(Event event, int held, const Site& site) const {
    const Op op = event.op();
    if (op == Op::CondWait ? held > 1 : held > 0 && (op == Op::BarrierWait || op == Op::Join)) {
      site.refuse(
          "cannot fit: a lock is held across this {}, which is safe only in the recorded order",
          keyword(op));
    }
    if (op == Op::Add || op == Op::SemWait || op == Op::SemPost ||
        (op == Op::CondWait && !trace_.waits[event.value()].recorded)) {
      site.refuse(
          "cannot fit: the trace does not say how the count behind this {} would change with the "
          "number of threads",
          keyword(op));
    }
  }

  void put_leader_first(std::vector<ThreadNumber>& members) const {
    std::optional<ThreadNumber> leader;
    for (const ThreadNumber member : members) {
      const Program& program = program_for(trace_, member);
      for_each_event(program, [&](Event event, std::size_t position, std::uint64_t) {
        if (!others_depend_on(event.op())) return;
        if (leader.value_or(member) != member) {
          Site{trace_, program, position}.refuse(
              "cannot fit: threads {} and {} wait at the same barriers and both signal, create or "
              "join; only one thread of a team may",
              *leader, member);
        }
        leader = member;
      });
    }
    if (leader) std::iter_swap(members.begin(), std::ranges::find(members, *leader));
  }

  void check_teams() const {
    if (model_.teams.empty()) refuse("no two threads wait at the same barriers in the same order");
    for (const Team& team : model_.teams) {
      if (team.members.size() == model_.team_size()) continue;
      refuse(
          fmt::format("it has teams of {} and of {} threads, and does not say how each would grow",
                      model_.team_size(), team.members.size()));
    }
    for (const auto& [barrier, users] : users_) {
      const Object& object = trace_.objects[barrier];
      if (object.count == users) continue;
      refuse(fmt::format("barrier {} opens for {} threads but {} use it, so its phases overlap",
                         quote(object.name), object.count, users));
    }
  }

  PhaseModel& model_;
  const Trace& trace_;
  std::map<ObjectIndex, std::size_t> users_;
};

/// Cuts one team's events into phases, and each phase into routines and tasks.
class PhaseCutter {
 public:
  PhaseCutter(PhaseModel& model, Team& team) : model_(model), team_(team) {
    for (const ThreadNumber member : team.members) {
      cursors_.emplace_back(program_for(model.trace, member));
    }
  }

  void run() {
    do {
      cut_phase(team_.phases.emplace_back());
    } while (team_.phases.back().barrier);
  }

 private:
  /// The events up to the end of an outermost critical section, or of the phase.
  struct Piece {
    std::span<const Event> events;
    std::optional<ObjectIndex> lock;
  };

  void cut_phase(Phase& phase) {
    for (std::size_t member = 0; member < cursors_.size(); ++member) read_phase(member, phase);
    std::map<ObjectIndex, std::size_t> takers;
    for (const std::vector<Event>& events : phase_events_) {
      std::set<ObjectIndex> taken;
      for (const Piece& piece : pieces_of(events)) {
        if (piece.lock && taken.insert(*piece.lock).second) ++takers[*piece.lock];
      }
    }
    for (const std::vector<Event>& events : phase_events_)
      split_into_routine_and_tasks(events, takers, phase);
    if (!phase.barrier || model_.trace.objects[*phase.barrier].count != cursors_.size()) {
      phase.self_contained = false;
    }
    measure(phase);
  }

  void read_phase(std::size_t member, Phase& phase) {
    phase_events_[member].clear();
    while (const Event* event = cursors_[member].next()) {
      if (event->op() == Op::BarrierWait) {
        phase.barrier = event->operand();
        break;
      }
      if (!is_self_contained(event->op())) phase.self_contained = false;
      // An init line or a mark goes to the leader, because a follower's routine may be left out of
      // the new trace. A region that a follower begins then takes in the whole phase.
      const bool is_mark = event->op() == Op::Mark;
      std::vector<Event>& events =
          phase_events_[is_mark || event->op() == Op::BarrierInit ? 0 : member];
      const bool comes_first =
          is_mark && member > 0 && model_.trace.objects[event->operand()].name == "roi_begin";
      events.insert(comes_first ? events.begin() : events.end(), *event);
    }
  }

  static std::vector<Piece> pieces_of(std::span<const Event> events) {
    std::vector<Piece> pieces;
    std::size_t begin = 0;
    ObjectIndex outermost = 0;
    int held = 0;
    for (std::size_t at = 0; at < events.size(); ++at) {
      if (acquires(events[at].op()) && held++ == 0) outermost = events[at].operand();
      if (releases(events[at].op()) && --held == 0) {
        pieces.push_back({events.subspan(begin, at + 1 - begin), outermost});
        begin = at + 1;
      }
    }
    pieces.push_back({events.subspan(begin), std::nullopt});
    return pieces;
  }

  /// Splits a member's events into its routine and tasks. The routine has its first section on each
  /// lock that all members take, and anything that involves a condition or another thread. Each
  /// other section is a task.
  void split_into_routine_and_tasks(std::span<const Event> events,
                                    const std::map<ObjectIndex, std::size_t>& takers,
                                    Phase& phase) {
    const bool directs = std::ranges::any_of(events, others_depend_on, &Event::op);
    std::vector<Event> routine;
    std::set<ObjectIndex> taken;
    for (const Piece& piece : pieces_of(events)) {
      if (directs || !piece.lock ||
          (taken.insert(*piece.lock).second && takers.at(*piece.lock) == cursors_.size()) ||
          !std::ranges::all_of(piece.events, is_self_contained, &Event::op)) {
        routine.insert(routine.end(), piece.events.begin(), piece.events.end());
      } else {
        phase.tasks.push_back(store(piece.events));
      }
    }
    phase.routines.push_back(store(routine));
  }

  Segment store(std::span<const Event> events) {
    const auto begin = static_cast<std::uint32_t>(model_.events.size());
    model_.events.insert(model_.events.end(), events.begin(), events.end());
    Segment segment{begin, static_cast<std::uint32_t>(model_.events.size())};
    int held = 0;
    for (const Event event : events) {
      if (acquires(event.op())) ++held;
      if (releases(event.op())) --held;
      if (event.op() != Op::Compute) continue;
      (held > 0 ? segment.locked_cycles : segment.cycles) += event.value();
    }
    return segment;
  }

  void measure(Phase& phase) {
    std::vector<std::uint64_t> cycles;
    cycles.reserve(phase.routines.size());
    for (const Segment& routine : std::span(phase.routines).subspan(1))
      cycles.push_back(routine.cycles);
    std::ranges::sort(cycles);
    phase.median_cycles = std::midpoint(cycles[(cycles.size() - 1) / 2], cycles[cycles.size() / 2]);
    std::vector<float>& spread = team_.spreads[Team::spread_class(phase.median_cycles)];
    const auto median = static_cast<float>(std::max<std::uint64_t>(phase.median_cycles, 1));
    for (const std::uint64_t each : cycles) spread.push_back(static_cast<float>(each) / median);
  }

  PhaseModel& model_;
  Team& team_;
  std::vector<Cursor> cursors_;
  std::vector<std::vector<Event>> phase_events_{team_.members.size()};
};

}  // namespace

int Team::spread_class(std::uint64_t median_cycles) {
  return static_cast<int>(std::bit_width(median_cycles));
}

PhaseModel::PhaseModel(const Trace& recording) : trace(recording) {
  TeamFinder(*this).run();
  for (Team& team : teams) PhaseCutter(*this, team).run();
}

}  // namespace subutai::traces
