#include "models/memory/cache_warmer.hpp"

#include <algorithm>

#include "models/memory/l1_cache.hpp"
#include "models/memory/l2_bank.hpp"

namespace subutai::models {
namespace {

/// The way that holds `address`, or else the least recently used one, which is given that address
/// and is not present.
template <class Line>
Line& way_for(CacheArray<Line>& array, Address address) {
  const std::span<Line> set = array.set_of(address);
  if (Line* line = CacheArray<Line>::find(set, address)) return *line;
  return *std::ranges::min_element(set, {}, &Line::last_use) = {.address = address};
}

template <class Line>
std::vector<Line*> newest_first(CacheArray<Line>& array) {
  std::vector<Line*> lines = array.lines();
  std::ranges::sort(lines, std::greater(), &Line::last_use);
  return lines;
}

}  // namespace

CacheWarmer::CacheWarmer(const ChipCaches& caches)
    : caches_(caches), tile_count_(static_cast<std::uint32_t>(caches.tiles.size())) {
  const MemoryParams& params = caches.params;
  tiles_.reserve(caches.tiles.size());
  while (tiles_.size() < caches.tiles.size())
    tiles_.push_back(
        {{params.coherent_data_cache(), 1}, {params.l1i, 1}, {params.l2, tile_count_.value()}});
}

void CacheWarmer::note(TileId tile, Address line, Access access) {
  CacheArray<Home>& bank = tiles_[index(home_tile(line, tile_count_))].bank;
  Home& home = way_for(bank, line);
  if (!home.present()) home.version = ++versions_;

  Tile& own = tiles_[index(tile)];
  CacheArray<Copy>& copies = access == Access::Fetch ? own.instructions : own.data;
  Copy& copy = way_for(copies, line);
  copies.touch(copy);
  // A bank hears only of the misses.
  if (copy.version != home.version) {
    bank.touch(home);
    copy.dirty = false;
  }
  if (access == Access::Store) {
    home.version = ++versions_;
    home.dirty = copy.dirty = true;
  }
  copy.version = home.version;
}

void CacheWarmer::fill_caches() {
  for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
    for (Home* home : newest_first(tiles_[tile].bank))
      home->is_filled = caches_.tiles[tile].bank->preload(home->address, home->dirty);
  }
  for (Tile& tile : tiles_) {
    for (CacheArray<Copy>* copies : {&tile.data, &tile.instructions}) {
      for (const Copy* copy : copies->lines()) {
        if (Home* home = filled_home_of(*copy)) ++home->copies;
      }
    }
  }
  for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
    fill_l1(tiles_[tile].data, *caches_.tiles[tile].data, /*may_own=*/true);
    fill_l1(tiles_[tile].instructions, *caches_.tiles[tile].instructions, /*may_own=*/false);
  }
}

CacheWarmer::Home* CacheWarmer::filled_home_of(const Copy& copy) {
  Home* home = tiles_[index(home_tile(copy.address, tile_count_))].bank.find(copy.address);
  return home != nullptr && home->is_filled && home->version == copy.version ? home : nullptr;
}

void CacheWarmer::fill_l1(CacheArray<Copy>& copies, L1Cache& cache, bool may_own) {
  using State = L1Cache::State;
  for (const Copy* copy : newest_first(copies)) {
    const Home* home = filled_home_of(*copy);
    if (home == nullptr) continue;
    const bool owns = may_own && home->copies == 1;
    const State owned = copy->dirty ? State::Modified : State::Exclusive;
    if (!cache.preload(copy->address, owns ? owned : State::Shared)) continue;
    L2Bank& bank = *caches_.tiles[index(home_tile(copy->address, tile_count_))].bank;
    bank.add_preloaded_holder(copy->address, cache.node(), owns);
  }
}

}  // namespace subutai::models
