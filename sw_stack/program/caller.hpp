#pragma once

#include <string>

#include "sw_stack/program/symbols.hpp"

namespace subutai::guest {

/// The program's own function that a task is in, or that called the library it is in, such as the
/// one that made a `std::lock_guard`. Empty if there is none to be found. C code for RISC-V has no
/// unwinding tables, so this goes by the prologues, and serves for names and messages only.
std::string find_caller(Task& task, const Symbols& symbols);

}  // namespace subutai::guest
