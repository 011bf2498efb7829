// The cores, caches and memory controllers: the sums for the chip, and each tile by itself.

#include <optional>

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

template <class Group>
Json describe_if_present(const std::optional<Group>& part, Clock clock) {
  return part ? describe_counters(*part, clock) : Json();
}

}  // namespace

Json describe_cores(const HardwareStats& stats, Clock clock) {
  return describe_counters(stats.total(&TileStats::core), clock);
}

Json describe_caches(const HardwareStats& stats, Clock clock) {
  Json json;
  json["l1d"] = describe_counters(stats.total(&TileStats::l1d), clock);
  json["l1i"] = describe_counters(stats.total(&TileStats::l1i), clock);
  json["l2"] = describe_counters(stats.total(&TileStats::l2), clock);
  json["memory"] = describe_counters(stats.total(&TileStats::memory), clock);
  return json;
}

Json describe_tiles(const HardwareStats& stats, Clock clock) {
  Json tiles = Json::array();
  for (const TileStats& tile : stats.tiles) {
    Json& json = tiles.emplace_back(Json::object());
    json.get_ref<Json::object_t&>().reserve(7);  // Growing would copy the fields so far.
    json["tile"] = index(tile.tile);
    json["core"] = describe_counters(tile.core, clock);
    json["l1d"] = describe_counters(tile.l1d, clock);
    json["l1i"] = describe_counters(tile.l1i, clock);
    json["l2"] = describe_counters(tile.l2, clock);
    json["memory"] = describe_if_present(tile.memory, clock);
    json["sync_unit"] = describe_if_present(tile.unit, clock);
  }
  return tiles;
}

FieldTables document_tiles() {
  return {
      {"Tiles",
       {"tiles[]"},
       "There is one entry for each tile, with the counters of its `core`, `l1d`, `l1i`, `l2`, "
       "`memory` and `sync_unit`. The last two are null on a tile that has no memory controller or "
       "no sync unit. `cores` and `caches` have the sums over all tiles, except that a peak is "
       "that of the highest tile. Times are summed in cycles, so at a clock other than 1 GHz a sum "
       "can differ from its parts by rounding. Results of release 0.1.0 have neither `tiles` nor "
       "`cores`.",
       {{"tile", "", "The tile's number, which is x + width * y"}}},
      {"Cores",
       {"cores", "region.cores", "tiles[].core"},
       "A core is always busy, spinning or idle, so its three times add up to the run's "
       "`total_ns`. Its memory accesses are the hits and misses of its L1 caches.",
       fields_of<models::CoreStats>()},
      {"L1 caches",
       {"caches.l1d", "caches.l1i", "region.caches.l1d", "region.caches.l1i", "tiles[].l1d",
        "tiles[].l1i"},
       "The data cache counts the accesses of the library and the kernel as well as the trace's.",
       fields_of<models::L1Stats>()},
      {"L2 banks",
       {"caches.l2", "region.caches.l2", "tiles[].l2"},
       "A bank counts the requests for the lines whose home it is, from any core.",
       fields_of<models::L2Stats>()},
      {"Memory controllers",
       {"caches.memory", "region.caches.memory", "tiles[].memory"},
       "",
       fields_of<models::MemoryStats>()}};
}

}  // namespace subutai::platform
