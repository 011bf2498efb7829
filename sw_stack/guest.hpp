#pragma once

#include <deque>

#include "sw_stack/replay/replayer.hpp"

namespace subutai::guest {

/// All software on the chip: a kernel on each core, and one application for each trace.
/// It must not outlive its arguments.
class Guest {
 public:
  /// Throws InputError if `params` names an object or a thread that no trace has.
  Guest(const GuestParams& params, std::span<const traces::Trace> traces,
        std::span<models::Core* const> cores, Observer* observer,
        std::function<void()> when_all_finished);

  bool finished() const { return applications_left_ == 0; }
  bool deadlocked(Cycles now) const;
  std::string describe_waiting_threads() const;

  const std::deque<Application>& applications() const { return applications_; }
  const ReplayStats& stats() const { return stats_; }
  const PlacementStats& placement_stats() const { return backends_->placement_stats(); }
  const SchedulerStats& scheduler_stats() const { return kernel_.stats(); }
  const std::map<TileId, ServerStats>& server_stats() const { return backends_->server_stats(); }

 private:
  void add_threads(const GuestParams& params, const traces::Trace& trace,
                   std::uint32_t application);

  void launch(std::uint32_t application);
  void application_ended(std::uint32_t application);

  bool one_at_a_time_;
  std::size_t applications_left_;
  std::function<void()> when_all_finished_;
  ReplayStats stats_;
  std::optional<Backends> backends_;
  std::deque<Application> applications_;
  std::deque<Replayer> replayers_;  // By thread id.
  Kernel kernel_;
};

}  // namespace subutai::guest
