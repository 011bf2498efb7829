#pragma once

#include "sw_stack/linux/signals.hpp"

namespace subutai::guest {

/// Saves the task's registers and `blocked` on its stack, and sets it to run the handler. False if
/// the stack has no room.
bool push_signal_frame(Task& task, const SignalInfo& info, const SignalAction& action,
                       SignalSet blocked);

/// Takes the registers back, with any changes that the handler made, and returns the saved mask.
/// Throws SystemCallError.
SignalSet pop_signal_frame(Task& task);

}  // namespace subutai::guest
