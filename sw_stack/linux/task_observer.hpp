#pragma once

#include "sw_stack/linux/system_call.hpp"

namespace subutai::guest {

/// Is told what a program's tasks ask of the kernel. It must take no simulated time.
class TaskObserver {
 public:
  virtual ~TaskObserver() = default;

  /// Before the child runs.
  virtual void task_created(Task& parent, Task& child) = 0;
  // Not for the calls that the vDSO answers. A task that is killed never leaves its call.
  virtual void system_call_began(Task& task, const SystemCall& call) = 0;
  virtual void system_call_ended(Task& task, const SystemCall& call, const Arguments& arguments,
                                 std::int64_t result) = 0;
};

}  // namespace subutai::guest
