#pragma once

#include "sw_stack/linux/task.hpp"

namespace subutai::guest {

/// Enters the program's handler for the fault. Without one, it ends the program with a sentence
/// that says what went wrong.
void take_fault(Task& task, const riscv::Trap& trap);

[[noreturn]] void fail_for_lack_of_memory(Task& task);

}  // namespace subutai::guest
