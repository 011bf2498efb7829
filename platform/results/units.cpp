// The sync units: what they did, and whether they were large enough.

#include <fmt/core.h>
#include <algorithm>

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

/// The share of refused requests from which a run warns.
constexpr double many_refusals_share = 0.01;

}  // namespace

Json describe_sync_units(const FinishedRun& run) {
  Json units = Json::array();
  for (const TileStats& tile : run.hardware.tiles) {
    if (!tile.unit) continue;
    const guest::TileDemand& demand = run.guest.placement_stats().demand[index(tile.tile)];
    Json json = describe_counters(*tile.unit, run.config.clock, {{"tile", index(tile.tile)}});
    json["peak_control_entries_wanted"] =
        std::max(tile.unit->peak_control_entries.value(), demand.control_entries.peak());
    json["peak_queue_entries_wanted"] = demand.queue_entries.peak();
    json["software_fallbacks"] = demand.software_fallbacks;
    units.push_back(std::move(json));
  }
  return units;
}

void warn_of_refusals(const FinishedRun& run, Json& warnings) {
  const sync_unit::UnitStats units = run.hardware.total(&TileStats::unit);
  const std::uint64_t requests = units.requests;
  const std::uint64_t refusals = units.refused_locks + units.refused_waits;
  if (share(refusals, requests) < many_refusals_share) return;
  std::uint64_t entries_wanted = 0;
  for (const TileId tile : run.config.tiles_with_units) {
    entries_wanted = std::max(entries_wanted,
                              run.guest.placement_stats().demand[index(tile)].queue_entries.peak());
  }
  warnings.push_back(fmt::format(
      "the sync units refused {} lock(s) and wait(s), {:.1f}% of all requests, and those threads "
      "waited in software: raise sync_unit.queue_entries, which is {} where up to {} were wanted",
      refusals, 100 * share(refusals, requests), run.config.unit.queue_entries, entries_wanted));
}

FieldTables document_units() {
  return {{"Sync units",
           {"sync_units[]", "tiles[].sync_unit"},
           "A unit's scratchpad memory has a control entry for each object that it holds, and a "
           "queue entry for each thread that waits.",
           fields_of<sync_unit::UnitStats>()},
          {"Demand for sync units",
           {"sync_units[]"},
           "These figures count what software asked of a unit, whether or not it fitted, so they "
           "say how large a scratchpad should be.",
           {{"tile", "", "The unit's tile"},
            {"peak_control_entries_wanted", "entries",
             "Most objects at once, those that fell back from this unit included"},
            {"peak_queue_entries_wanted", "entries",
             "Most queue entries at once, if every thread inside a lock or wait call had one"},
            {"software_fallbacks", "objects",
             "Objects that were meant for this unit and ran in software"}},
           "A condition that followed its mutex into software is not counted. So raise the size "
           "and run again, until nothing falls back."}};
}

}  // namespace subutai::platform
