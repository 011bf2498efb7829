#pragma once

#include <string>

#include "sw_stack/linux/task.hpp"

namespace subutai::guest {

/// What Linux does to futexes for a task that exits: it marks the robust mutexes that the task
/// still holds as abandoned, and wakes whoever joins it.
void release_futexes_at_exit(Task& task);

/// For the report of a deadlock, of a task that is in a futex wait.
std::string describe_futex_wait(const Task& task);

}  // namespace subutai::guest
