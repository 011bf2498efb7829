#pragma once

#include "sw_stack/backends/backend.hpp"
#include "sw_stack/kernel/futex.hpp"

namespace subutai::guest {

/// The back ends of one run, each made when it is first asked for, and what they build on.
class Backends {
 public:
  /// All threads must have been added to `os`.
  Backends(Kernel& kernel, const GuestParams& params);

  Backend& named(std::string_view name);
  /// By `sync.overrides`; or else `orwl.implementation`, for a location; or else `sync.backend`.
  std::string_view name_for(const traces::Object& object) const;

  Kernel& kernel() { return kernel_; }
  Futex& futex() { return futex_; }
  const GuestParams& params() const { return params_; }
  PlacementStats& placement_stats() { return placement_stats_; }
  const PlacementStats& placement_stats() const { return placement_stats_; }
  std::map<TileId, ServerStats>& server_stats() { return server_stats_; }
  const std::map<TileId, ServerStats>& server_stats() const { return server_stats_; }

 private:
  Kernel& kernel_;
  const GuestParams& params_;
  Futex futex_;
  PlacementStats placement_stats_;
  std::map<TileId, ServerStats> server_stats_;
  std::map<std::string_view, std::unique_ptr<Backend>> made_;
};

/// The queue or the ring, as `orwl.implementation` says.
std::unique_ptr<Location> make_software_location(Backends& backends, const ObjectSpec& spec);

std::unique_ptr<Backend> make_ideal_backend(Backends& backends);
std::unique_ptr<Backend> make_subutai_backend(Backends& backends);
std::unique_ptr<Backend> make_futex_backend(Backends& backends);
std::unique_ptr<Backend> make_spin_backend(Backends& backends);
std::unique_ptr<Backend> make_ticket_backend(Backends& backends);
std::unique_ptr<Backend> make_clh_backend(Backends& backends);
std::unique_ptr<Backend> make_mcs_backend(Backends& backends);
std::unique_ptr<Backend> make_mcs_tp_backend(Backends& backends);
std::unique_ptr<Backend> make_flat_combining_backend(Backends& backends);
std::unique_ptr<Backend> make_cc_synch_backend(Backends& backends);
std::unique_ptr<Backend> make_dsm_synch_backend(Backends& backends);
std::unique_ptr<Backend> make_rcl_backend(Backends& backends);
std::unique_ptr<Backend> make_backoff_backend(Backends& backends);

}  // namespace subutai::guest
