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
};

/// The middle tile of each edge of the mesh, in rising order; fewer than four where they coincide.
std::vector<TileId> default_controller_tiles(std::uint32_t width, std::uint32_t height);

/// The tile whose L2 bank keeps `address`. Consecutive lines go to consecutive tiles.
constexpr TileId home_tile(Address address, Divisor tile_count) {
  return static_cast<TileId>(address / line_bytes % tile_count);
}

}  // namespace subutai::models
