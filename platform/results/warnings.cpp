// Warnings about hardware that was too small for the program.

#include <fmt/core.h>

#include <algorithm>

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

constexpr double many_refusals_share = 0.01;
constexpr double long_skip_share = 0.01;

void warn_of_refusals(const FinishedRun& run, Json& warnings) {
  std::uint64_t requests = 0, refusals = 0, entries_wanted = 0;
  for (const auto& [tile, stats] : run.hardware.sync_units) {
    requests += stats.requests;
    refusals += stats.refused_locks + stats.refused_waits;
    entries_wanted = std::max(entries_wanted,
                              run.guest.placement_stats().demand[index(tile)].queue_entries.peak());
  }
  if (share(refusals, requests) < many_refusals_share) return;
  warnings.push_back(fmt::format(
      "the sync units refused {} lock(s) and wait(s), {:.1f}% of all requests, and those threads "
      "waited in software: raise sync_unit.queue_entries, which is {} where up to {} were wanted",
      refusals, 100 * share(refusals, requests), run.config.unit.queue_entries, entries_wanted));
}

void warn_of_skipped_passes(const FinishedRun& run, Json& warnings) {
  for (const auto& [core, stats] : run.guest.server_stats()) {
    const Cycles skipped = stats.skipped_cycles + run.end - std::min(run.end, stats.skipping_since);
    if (share(skipped, run.end) < long_skip_share) continue;
    warnings.push_back(fmt::format(
        "the {} mailboxes of the rcl server on core {} do not stay in its L1 cache, and the misses "
        "and packets of its idle passes, {:.1f}% of the run, are left out: raise "
        "cache.l1d.size_kib",
        stats.clients, index(core), 100 * share(skipped, run.end)));
  }
}

}  // namespace

void warn_of_small_hardware(const FinishedRun& run, Json& warnings) {
  warn_of_refusals(run, warnings);
  warn_of_skipped_passes(run, warnings);
}

}  // namespace subutai::platform
