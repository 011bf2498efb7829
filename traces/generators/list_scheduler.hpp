#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

namespace subutai::traces {

/// A trace fixes which thread does which task. This decides it as a shared queue would with a
/// core for each worker: the next task goes to whoever is free first.
class ListScheduler {
 public:
  /// Workers are numbered from 0 in the order in which they join.
  void add_worker(std::uint64_t busy_cycles = 0) {
    free_at_.emplace(busy_cycles, static_cast<std::uint32_t>(free_at_.size()));
  }

  std::uint32_t assign(std::uint64_t task_cycles) {
    const auto [time, worker] = free_at_.top();
    free_at_.pop();
    free_at_.emplace(time + task_cycles, worker);
    return worker;
  }

 private:
  using Entry = std::pair<std::uint64_t, std::uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> free_at_;
};

}  // namespace subutai::traces
