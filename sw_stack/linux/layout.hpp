#pragma once

#include "models/riscv/page_table.hpp"

/// Where things lie in a program's virtual memory. Nothing is randomized, so runs repeat.
namespace subutai::guest::layout {

inline constexpr Address lowest = 0x1'0000;
inline constexpr Address position_independent_program = 0x5555'5555'4000;
/// `mmap` works down from here. The gap above is wide, so that even a huge frame that overflows
/// the main thread's stack lands in no mapping.
inline constexpr Address mappings_top = 0x7fff'0000'0000;
inline constexpr Address stack_top = 0x7fff'ffff'f000;
inline constexpr Address top = 0x8000'0000'0000;

inline constexpr std::uint64_t stack_bytes = 8 << 20;
inline constexpr std::uint64_t largest_stack_bytes = std::uint64_t{2} << 30;

constexpr Address round_up_to_page(Address address) {
  return riscv::page_of(address + riscv::page_bytes - 1);
}

/// Whether a program may map these bytes.
constexpr bool holds(Address begin, std::uint64_t bytes) {
  return begin >= lowest && begin <= top && bytes <= top - begin;
}

}  // namespace subutai::guest::layout
