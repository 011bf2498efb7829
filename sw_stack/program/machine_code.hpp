#pragma once

#include <optional>
#include <vector>

#include "io/mapped_file.hpp"
#include "sw_stack/program/symbols.hpp"

namespace subutai::guest {

/// A module's instructions, for the few things that its symbols do not tell. It reads the file, so
/// that looking touches none of the program's pages.
class MachineCode {
 public:
  /// An unconditional jump or a call, to a fixed address.
  struct Jump {
    Address target = 0;
    bool is_call = false;
  };

  explicit MachineCode(const Module& module) : module_(module), file_(module.host_path) {}

  std::vector<Jump> jumps_in(Address begin, Address size) const;
  /// Whether the instruction before this address is a call.
  bool follows_call(Address address) const;
  /// How far above the stack pointer the function at `pc` keeps its return address, by the nearest
  /// prologue. This is a guess: it misses `alloca`, for one.
  std::optional<Address> return_address_offset(Address pc) const;

 private:
  /// The 32 bits at an address, whose upper half a compressed instruction ignores.
  std::uint32_t at(Address address) const;

  const Module& module_;
  io::MappedFile file_;
};

}  // namespace subutai::guest
