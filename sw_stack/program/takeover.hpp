#pragma once

#include "sw_stack/program/call.hpp"
#include "sw_stack/program/calls/team_barriers.hpp"

namespace subutai::guest {

/// Puts the back ends in the place of a program's pthread and OpenMP functions, library by library.
class Takeover {
 public:
  Takeover(LinuxProcess& running, Hooks& hooks, const Symbols& symbols, EventLog& log);

  void add(const Module& module);

  /// The time in the calls that were taken over, summed over the threads.
  Cycles cycles() const { return cycles_; }
  std::vector<std::string> warnings() const;

 private:
  void take_over(const Module& module, CallFamily family, bool needs_internal_names);
  void take_over_team_barriers(const Module& libgomp);
  void run(Task& task, const auto& function);
  void end_call(Task& task, CallEnd end);

  Hooks& hooks_;
  EventLog& log_;
  CallState state_;
  TeamBarriers team_barriers_;
  Cycles cycles_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace subutai::guest
