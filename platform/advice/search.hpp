#pragma once

#include <span>

#include "platform/applications.hpp"
#include "platform/config/config.hpp"
#include "platform/json.hpp"
#include "traces/trace.hpp"

namespace subutai::platform {

/// Runs are judged by their region of interest, which is the whole run if there are no marks.
struct Advice {
  Json locks;  ///< The profile under `futex`, the busiest lock first.
  /// Each has a `name`, and either its `total_ns` and `region_ns`, or its `error` and `error_code`.
  /// A trial that was stopped as too slow has neither.
  Json trials;
  std::uint64_t futex_ns = 0;
  std::string best_name;
  std::uint64_t best_ns = 0;
  Config best;
  Json warnings;  ///< Those of the best run, and those about using its configuration elsewhere.
  std::uint64_t best_total_ns = 0;
  Json baseline{};  ///< The results under `futex`.
};

/// Profiles the traces, tries each promising back end for all objects, and then tries others for
/// the objects that took the most time, one after another. Every figure comes from a whole run.
Advice search_for_best(const Config& base, std::span<const traces::Trace> traces);
/// The same with programs, which skips the back ends that refuse them. Only the run under `futex`
/// is seen, and a trial in which a program ends with another status than there cannot win.
Advice search_for_best(const Config& base, std::span<const Application> applications);

}  // namespace subutai::platform
