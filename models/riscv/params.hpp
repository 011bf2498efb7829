#pragma once

#include <optional>
#include <vector>

#include "sim/types.hpp"

namespace subutai::riscv {

/// What an instruction costs in all, if it hits in the caches. Any other takes one cycle.
struct HartParams {
  Cycles multiply_cycles = 1;
  Cycles divide_cycles = 1;
  Cycles float_cycles = 1;
  Cycles float_divide_cycles = 1;  ///< And square root.
  Cycles taken_branch_cycles = 1;  ///< And jumps.
  Cycles atomic_cycles = 1;

  /// How far a core may run ahead of the chip on hits.
  Cycles quantum_cycles = 1000;
  /// How long after an LR other caches' demands for its line may be held off.
  Cycles reservation_cycles = 64;

  /// On these tiles, an instruction takes `slow_factor` times as long.
  std::vector<TileId> slow_tiles{};
  std::uint32_t slow_factor = 2;

  /// For all harts of an address space together. See Mmu::at_limit().
  std::optional<std::uint64_t> most_instructions{};
  /// Added to every instruction, on a core that does not fetch ahead.
  Cycles fetch_cycles = 0;
  /// Added to one that lies in two aligned 32-bit words.
  Cycles split_fetch_cycles = 0;
};

}  // namespace subutai::riscv
