#pragma once

#include "sw_stack/program/call.hpp"

namespace subutai::guest {

/// Whether this is GNU OpenMP's library, or a static program that holds it and has its symbols.
bool is_libgomp(const Module& module);

/// The three functions in which all barriers of an OpenMP team end. Each is given the barrier.
struct TeamBarrierEntries {
  Address wait = 0;        ///< For `barrier` and `single`.
  Address wait_final = 0;  ///< For the end of a parallel region.
  Address wait_end = 0;    ///< For the end of a loop or of sections, after the thread was counted.
};
/// Nothing if libgomp is not built as expected.
std::optional<TeamBarrierEntries> find_team_barrier(const Module& libgomp);

/// The barriers of GNU OpenMP's teams.
///
/// libgomp's barrier is also where tasks run and where a cancelled region ends, and a thread cannot
/// be called back from a back end's barrier. So a program that can do either keeps libgomp's.
class TeamBarriers {
 public:
  /// Looks for code that makes tasks or cancels, in any module.
  void add(const Module& module, Hooks& hooks);
  /// `counted` is for TeamBarrierEntries::wait_end.
  CallEnd wait(Call& call, bool counted);
  /// Whether a team has waited at libgomp's barrier for that reason.
  bool left_native() const { return left_native_; }

 private:
  bool needs_libgomp_ = false;
  bool left_native_ = false;
  std::set<Address> repeated_natively_;  // Barriers whose round began before needs_libgomp_.
};

}  // namespace subutai::guest
