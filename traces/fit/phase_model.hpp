#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "traces/trace.hpp"

namespace subutai::traces {

/// A thread's events, unrolled, in a slice of PhaseModel::events.
struct Segment {
  std::uint32_t begin = 0, end = 0;
  std::uint64_t cycles = 0;  ///< Its computing outside critical sections.
  /// Its computing inside critical sections, which does not depend on the size of the team.
  std::uint64_t locked_cycles = 0;
};

/// What a team does between two barriers.
struct Phase {
  /// What each member does whatever the team's size, the leader first.
  std::vector<Segment> routines;
  /// Work that any member could do: some computing, then a critical section.
  std::vector<Segment> tasks;
  std::uint64_t median_cycles = 0;     ///< Of the routines that are not the leader's.
  std::optional<ObjectIndex> barrier;  ///< None in the last phase.
  bool self_contained = true;  ///< No other thread would notice if it ran more or less often.
};

/// Threads that wait at the same barriers in the same order.
struct Team {
  /// The leader comes first. Only it may signal, create or join.
  std::vector<ThreadNumber> members;
  std::vector<Phase> phases;
  /// How a routine's time compares with its phase's median, for phases of about the same length.
  std::map<int, std::vector<float>> spreads;

  static int spread_class(std::uint64_t median_cycles);
};

/// A model of a trace whose threads work in phases between barriers, from which traces for other
/// numbers of threads are generated. The thesis calls its tool for this psy.
struct PhaseModel {
  static constexpr std::uint32_t max_length = 1'000'000;

  /// Throws InputError, with the reason, if the model cannot describe the trace. The trace must
  /// outlive the model.
  explicit PhaseModel(const Trace& recording);

  std::uint32_t team_size() const { return static_cast<std::uint32_t>(teams[0].members.size()); }
  /// The size of one team plus the threads in no team. generate() counts its threads in the same
  /// way.
  std::uint32_t threads() const {
    return team_size() + static_cast<std::uint32_t>(independent_threads.size());
  }

  /// The same work on `thread_count` threads, with `length` times the self-contained phases.
  /// Throws InputError.
  Trace generate(std::uint64_t thread_count, double length = 1, std::uint64_t seed = 1) const;

  const Trace& trace;
  std::vector<Event> events;
  std::vector<Team> teams;                        ///< All of one size.
  std::vector<ThreadNumber> independent_threads;  ///< Threads in no team, which stay as they are.
};

}  // namespace subutai::traces
