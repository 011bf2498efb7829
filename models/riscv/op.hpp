#pragma once

#include "sim/types.hpp"

namespace subutai::riscv {

class Engine;
struct Op;

/// Cycles in the upper half and instructions in the lower, so that one addition counts both.
using Tally = std::int64_t;

constexpr Tally tally_of(Cycles cycles, std::uint32_t instructions) {
  return static_cast<Tally>(cycles << 32 | instructions);
}
constexpr Cycles cycles_in(Tally tally) { return static_cast<Cycles>(tally) >> 32; }
constexpr std::uint32_t instructions_in(Tally tally) { return static_cast<std::uint32_t>(tally); }

/// Executes `op` and jumps to the handler of the next, or else returns to Engine::run(). `tally` is
/// that at the start of the block. It begins below zero, and the hart may go on until it is not.
/// `last` is the result of the Op before. One that depends on it need not wait for the host's
/// memory.
using Handler = void (*)(Engine& hart, const Op* op, Tally tally, std::uint64_t last);

/// Stands for x0 as a destination, so that no instruction has to test for it.
inline constexpr std::uint8_t discarded = 32;

/// One step of a decoded block: an instruction, a hook, or the entry into a line of code. A block
/// has one way in and is left by any taken branch. A last Op, which never runs, marks its end.
struct Op {
  Handler run = nullptr;
  std::uint8_t rd = 0, rs1 = 0, rs2 = 0, rs3 = 0;
  std::int32_t imm = 0;  ///< Or the rounding mode.
  Tally before = 0;      ///< Of the block's earlier instructions.
  /// Where a branch leads, once it has been taken.
  mutable const Op* target = nullptr;
  Address pc = 0;
};

}  // namespace subutai::riscv
