#pragma once

#include <map>

#include "sw_stack/program/hooks.hpp"
#include "sw_stack/program/symbols.hpp"

namespace subutai::guest {

/// Whether this is glibc, from 2.34 on, or a static program that holds it and has its symbols.
bool is_glibc(const Module& module);

/// What a call that is taken over still needs of glibc: `errno`, and the cancelling of threads.
class CLibrary {
 public:
  CLibrary(Hooks& hooks, const Symbols& symbols) : hooks_(hooks), symbols_(symbols) {}

  void add(const Module& glibc);

  /// Whether the object is one of the library's or the loader's own. Those are left to them, as
  /// are the locks of `malloc` and `stdio`, which no function stands for.
  bool owns(Address object) const;

  // These two are for a task at a function's entry, and end that call.
  /// It returns -1 with `errno` set.
  void fail(Task& task, int error);
  /// It never returns, and the thread runs its clean-up handlers. Only if is_cancelled().
  void cancel(Task& task) const;

  /// Whether the thread has been cancelled and has cancellation enabled.
  bool is_cancelled(Task& task) const;
  /// Runs an interruptible wait, which `pthread_cancel` then ends too.
  WaitResult cancellation_point(Task& task, const auto& wait) {
    state_of(task).waiting = true;
    const WaitResult result = wait();
    state_of(task).waiting = false;
    return result;
  }

 private:
  struct ThreadState {
    Address handle = 0;  ///< Its `pthread_t`, once another thread has cancelled it.
    bool waiting = false;
  };

  ThreadState& state_of(const Task& task);
  void enter_pthread_cancel(Task& task);

  Hooks& hooks_;
  const Symbols& symbols_;
  Address write_ = 0;
  Address errno_location_ = 0;
  std::optional<Address> errno_offset_;  // From the thread pointer.
  Address cancel_state_layout_ = 0;
  std::vector<ThreadState> threads_;
};

}  // namespace subutai::guest
