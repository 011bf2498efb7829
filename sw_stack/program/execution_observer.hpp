#pragma once

#include "sw_stack/linux/task_observer.hpp"
#include "sw_stack/shim/sync_object.hpp"
#include "traces/trace.hpp"

namespace subutai::guest {

class LinuxProcess;

/// What a call needs besides its object.
struct CallTerms {
  Cycles deadline = never;            ///< `at_once` for a try.
  const SyncObject* mutex = nullptr;  ///< Of a wait on a condition.
};

/// Is told all that one program does with its threads and objects, as it happens. It must take no
/// simulated time.
class ExecutionObserver : public TaskObserver {
 public:
  /// Before the first instruction. The process may be used until run_stopped() has returned.
  virtual void started(LinuxProcess& process) = 0;
  /// At the end, in a deadlock or at the time limit.
  virtual void run_stopped() = 0;

  /// `name` is without the number that tells namesakes apart.
  virtual void object_made(Task& task, const SyncObject& object, const std::string& name) = 0;
  virtual void object_ended(Task& task, const SyncObject& object) = 0;

  /// For a call that reaches the back end. Its objects may be gone by the time that it ends.
  virtual void call_began(Task& task, traces::Op op, const SyncObject& object,
                          const CallTerms& terms) = 0;
  /// A call gives up if it ends without the lock, the permit or the signal that it was for.
  virtual void call_ended(Task& task, bool gave_up) = 0;

  /// `handle` is the other thread's `pthread_t`.
  virtual void join_began(Task& task, Address handle) = 0;
  virtual void join_succeeded(Task& task) = 0;
  /// For `roi_begin` and `roi_end`.
  virtual void mark_passed(Task& task, const std::string& name) = 0;
};

}  // namespace subutai::guest
