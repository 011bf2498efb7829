#pragma once

#include "sw_stack/linux/address_space.hpp"

namespace subutai::guest {

/// The one page of code that the kernel gives to every program. It is a small shared library, so
/// that C libraries and Go find its functions by name.
struct Vdso {
  /// Its functions ask for the time with an `ecall` whose number is the system call's plus this.
  /// That stands for reading the kernel's data in user mode, so it does not cost or count as a
  /// system call.
  static constexpr std::uint64_t first_call = 0x400;

  Address begin = 0;
  Address signal_return = 0;  ///< Where handlers return to.

  bool contains(Address address) const { return address - begin < riscv::page_bytes; }
};

Vdso map_vdso(AddressSpace& memory);

}  // namespace subutai::guest
