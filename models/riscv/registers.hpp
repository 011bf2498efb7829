#pragma once

#include <array>
#include <cstdint>

#include "sim/types.hpp"

namespace subutai::riscv {

/// The integer registers that the calling convention gives a role, as indices into Registers::x.
namespace abi {
inline constexpr std::size_t ra = 1, sp = 2, gp = 3, tp = 4;
inline constexpr std::size_t a0 = 10, a1 = 11, a2 = 12, a7 = 17;
}  // namespace abi

/// All of a thread's state that RV64GC lets a user program see.
struct Registers {
  std::array<std::uint64_t, 32> x{};
  std::array<std::uint64_t, 32> f{};
  Address pc = 0;
  std::uint32_t fcsr = 0;
};

}  // namespace subutai::riscv
