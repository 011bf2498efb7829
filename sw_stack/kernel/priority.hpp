#pragma once

#include <utility>

#include "sw_stack/kernel/stats.hpp"

namespace subutai::guest {

/// Why a thread may run ahead of others, weakest first. The last two are fixed, on dedicated cores.
enum class Priority : std::uint8_t { Normal, Straggler, MutexHolder, Servicing, Manager };

/// The priority that counts now, and when it was claimed: `never` if it rests on no claim.
using EffectivePriority = std::pair<Priority, Cycles>;

/// A thread's claims to priority. Each lapses after a time, so that nobody starves.
class Claims {
 public:
  void raise(Priority claim, Cycles now) {
    if (since_[index(claim)] == never) since_[index(claim)] = now;
  }
  void drop(Priority claim) { since_[index(claim)] = never; }
  Cycles since(Priority claim) const { return since_[index(claim)]; }

  /// The strongest claim, whatever its age.
  EffectivePriority strongest() const {
    for (const Priority claim : {Priority::MutexHolder, Priority::Straggler}) {
      if (since(claim) != never) return {claim, since(claim)};
    }
    return {Priority::Normal, never};
  }

  /// Drops and counts claims, strongest first, until it finds one younger than `lifetime`.
  void drop_lapsed(Cycles now, Cycles lifetime, SchedulerStats& stats) {
    for (const Priority claim : {Priority::MutexHolder, Priority::Straggler}) {
      if (since(claim) == never) continue;
      if (now - since(claim) < lifetime) return;
      drop(claim);
      ++stats_of(claim, stats).lapsed;
    }
  }

  static PriorityStats& stats_of(Priority claim, SchedulerStats& stats) {
    return claim == Priority::MutexHolder ? stats.csa : stats.barrier_aware;
  }

 private:
  std::array<Cycles, 3> since_{never, never, never};
};

}  // namespace subutai::guest
