#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string_view>

#include "sim/types.hpp"

namespace subutai::guest {
class Task;
}

namespace subutai::guest::vfs {

/// The tasks that wait for pipes, event counters and polls. Each leaves its condition here, and
/// every call that may have changed a file wakes those whose condition now holds.
class Sleepers {
 public:
  /// Returns whether `ready` holds, or else the deadline has passed. A signal gives EINTR.
  bool wait_until(Task& task, std::string_view what, const std::function<bool()>& ready,
                  Cycles deadline = never);
  void wake_ready(Task& waker);

 private:
  struct Sleeper {
    Task* task = nullptr;
    const std::function<bool()>* ready = nullptr;
    bool woken = false;
  };
  class Registration;

  // Shared, because the stack of a thread that is stuck may be unwound after the process is gone.
  std::shared_ptr<std::list<Sleeper>> sleepers_ = std::make_shared<std::list<Sleeper>>();
};

}  // namespace subutai::guest::vfs
