#pragma once

#include <span>

#include "platform/config/config.hpp"
#include "platform/json.hpp"
#include "traces/trace.hpp"

namespace subutai::platform {

struct Advice {
  Json locks;   ///< The profile under `futex`, the busiest lock first.
  Json trials;  ///< Each `name`, and its `total_ns` or `error`; neither if stopped as slower.
  std::uint64_t futex_ns = 0;
  std::string best_name;
  std::uint64_t best_ns = 0;
  Config best;
  Json warnings;  ///< Of the best run.
};

/// Profiles the traces, tries each promising back end for all objects, and then tries others for
/// the objects that took the most time, one after another. Every figure comes from a whole run.
Advice search_for_best(const Config& base, std::span<const traces::Trace> traces);

}  // namespace subutai::platform
