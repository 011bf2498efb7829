#pragma once

#include <vector>

#include "models/memory/cache_array.hpp"

namespace subutai::models {

class L1Cache;
class L2Bank;

/// All the caches of a chip.
struct ChipCaches {
  struct Tile {
    L1Cache* data = nullptr;
    L1Cache* instructions = nullptr;
    L2Bank* bank = nullptr;
  };

  MemoryParams params;
  std::vector<Tile> tiles;
};

/// Follows accesses that pass the caches by, and later puts into the caches what those accesses
/// would have left there.
///
/// It keeps tags of its own, with the caches' sizes and replacement. The real caches are not
/// touched meanwhile, because the kernel and the library go on using them, with messages in flight.
class CacheWarmer {
 public:
  enum class Access : std::uint8_t { Load, Store, Fetch };

  /// `caches` must outlive it.
  explicit CacheWarmer(const ChipCaches& caches);

  void note(TileId tile, Address line, Access access);
  /// Takes no time, and counts in no statistic. It fills only empty ways, so it evicts nothing.
  void fill_caches();

 private:
  /// A line in a bank.
  struct Home {
    Address address = 0;
    std::uint64_t last_use = 0;
    std::uint64_t version = 0;  ///< A new one makes all copies stale.
    std::uint16_t copies = 0;   ///< Only while the caches are filled, like `is_filled`.
    bool is_filled = false;
    bool dirty = false;

    bool present() const { return last_use != 0; }
  };
  /// A line in an L1.
  struct Copy {
    Address address = 0;
    std::uint64_t last_use = 0;
    std::uint64_t version = 0;
    bool dirty = false;

    bool present() const { return last_use != 0; }
  };
  struct Tile {
    CacheArray<Copy> data, instructions;
    CacheArray<Home> bank;
  };

  /// Null unless the copy is current and the real bank has taken its line.
  Home* filled_home_of(const Copy& copy);
  void fill_l1(CacheArray<Copy>& copies, L1Cache& cache, bool may_own);

  const ChipCaches& caches_;
  Divisor tile_count_;
  std::vector<Tile> tiles_;
  std::uint64_t versions_ = 0;
};

}  // namespace subutai::models
