#pragma once

#include <vector>

#include "models/memory_access.hpp"
#include "sim/divisor.hpp"

namespace subutai::models {

struct CacheParams {
  std::uint32_t size_kib = 0;
  std::uint32_t ways = 0;  ///< Must divide lines().
  std::uint32_t hit_cycles = 0;

  std::uint64_t lines() const { return std::uint64_t{size_kib} * 1024 / line_bytes; }
};

/// Where an atomic runs: near, in the requester's L1, or far, at the line's home. The names are
/// those of Arm's CHI.
enum class AtomicPlacement : std::uint8_t {
  AllNear,
  UniqueNear,   ///< Near only if the L1 may write the line already.
  PresentNear,  ///< Near only if the L1 has a copy.
};

/// After which replies a home serves no other request for the line until the requester confirms.
enum class Confirmation : std::uint8_t {
  Never,
  OnTransfer,  ///< After all but a shared copy from the home itself.
  Always,
};

struct MemoryParams {
  CacheParams l1d{32, 4, 1};
  CacheParams l1i{32, 4, 1};
  CacheParams l2{256, 8, 10};  ///< Per bank.
  /// A bank is pipelined: it starts on a new message this many cycles after the last.
  std::uint32_t directory_occupancy_cycles = 2;
  std::uint32_t memory_latency_cycles = 100;
  std::uint32_t memory_bytes_per_cycle = 16;  ///< Per controller.
  std::vector<TileId> controller_tiles;       ///< Never empty.
  /// A read takes up to this much longer, by a draw from `seed`.
  std::uint32_t memory_jitter_cycles = 0;
  std::uint64_t seed = 1;

  // The default chip has none of the mechanisms below.
  CacheParams private_l2{0, 8, 10};  ///< Behind each data cache, unless its size is 0.
  std::uint32_t store_buffer_entries = 0;
  std::uint32_t prefetch_lines = 0;
  Cycles atomic_cycles = 1;  ///< What an atomic on a word takes, if the L1's hit time is 1.
  Confirmation confirmation = Confirmation::Never;
  /// If false, an owner's line returns to its home before another L1 gets it.
  bool home_forwards = true;
  AtomicPlacement atomic_placement = AtomicPlacement::AllNear;
  std::uint32_t far_atomic_cycles = 0;

  /// The outermost of a core's own data caches, which is the one that the directory knows.
  const CacheParams& coherent_data_cache() const {
    return private_l2.size_kib > 0 ? private_l2 : l1d;
  }
};

/// The middle tile of each edge of the mesh, in rising order; fewer than four where they coincide.
std::vector<TileId> default_controller_tiles(std::uint32_t width, std::uint32_t height);

/// The same for the corners.
std::vector<TileId> corner_tiles(std::uint32_t width, std::uint32_t height);

/// The tile whose L2 bank keeps `address`. Consecutive lines go to consecutive tiles.
constexpr TileId home_tile(Address address, Divisor tile_count) {
  return static_cast<TileId>(address / line_bytes % tile_count);
}

}  // namespace subutai::models
