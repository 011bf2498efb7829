#pragma once

#include <algorithm>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "sw_stack/kernel/machine.hpp"
#include "sw_stack/kernel/scheduler.hpp"

namespace subutai::guest {

/// Chooses cores for application threads: where each starts, and when one that waits for its core
/// should move to an idle one. It only advises, and takes no simulated time.
class Balancer {
 public:
  struct Move {
    Thread* thread = nullptr;
    Scheduler* target = nullptr;
  };

  Balancer(const Machine& machine, std::span<const TileId> cpus, const BalancingParams& params,
           const Costs& costs, Cycles timeslot_cycles, std::deque<Scheduler>& schedulers);

  /// Whether application threads may use that core.
  bool is_open(std::size_t core) const { return std::ranges::count(open_cores_, core) > 0; }
  bool has_open_cores() const { return !open_cores_.empty(); }
  void close(TileId core) { std::erase(open_cores_, index(core)); }

  // A thread counts towards a core's load from its creation to its end, also while it is blocked.
  void add(const Thread& thread, TileId core);
  void remove(const Thread& thread, TileId core);
  std::uint32_t load_of(TileId core) const { return load_[index(core)]; }

  /// The core that it is pinned to. Or else the one with the fewest threads of its application, and
  /// among those the one with the fewest threads of all.
  TileId first_core_for(const Thread& thread) const;
  /// The same choice among some cores.
  TileId best_of(std::span<const TileId> cores, const Thread& thread) const;
  /// The first ready thread that is worth moving, if a core is idle. The running thread has had the
  /// core for `ran` cycles.
  std::optional<Move> find_move(RunnableThreads& threads, Cycles ran) const;

 private:
  std::pair<std::uint32_t, std::uint32_t> crowding(std::size_t core, const Thread& thread) const;
  Cycles cost_of_moving(const Thread& thread) const;

  BalancingParams params_;
  Cycles migration_cycles_;
  Cycles timeslot_cycles_;
  std::uint64_t l1d_lines_;
  std::deque<Scheduler>& schedulers_;
  std::vector<std::size_t> open_cores_;                        // In the order of their CPU numbers.
  std::vector<std::uint32_t> load_;                            // By core.
  std::vector<std::vector<std::uint32_t>> application_loads_;  // By application, then by core.
};

}  // namespace subutai::guest
