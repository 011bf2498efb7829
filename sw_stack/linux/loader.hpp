#pragma once

#include "sim/random.hpp"
#include "sw_stack/linux/invocation.hpp"
#include "sw_stack/linux/vdso.hpp"

namespace subutai::guest {

class Files;

/// The user and group that every program runs as.
inline constexpr std::uint32_t program_owner = 1000;

/// A program in memory, ready for its first instruction.
struct LoadedProgram {
  Address entry = 0;
  Address stack_pointer = 0;
  Address heap_begin = 0;
  // The dynamic loader's pages. A static program has none.
  Address interpreter_begin = 0;
  Address interpreter_end = 0;
  Vdso vdso{};

  bool in_interpreter(Address pc) const { return pc >= interpreter_begin && pc < interpreter_end; }
};

/// The program's own name for itself. It has no folder, since the length of that would move the
/// stack and so change the timing.
std::string name_seen_by(const Invocation& invocation);

/// Does what `execve` does: maps the program, its loader, the vDSO and a stack with the arguments.
/// Throws InputError, which says what to do.
LoadedProgram load_program(const Invocation& invocation, Files& files, AddressSpace& memory,
                           Random& random);

}  // namespace subutai::guest
