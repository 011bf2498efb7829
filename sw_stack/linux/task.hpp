#pragma once

#include "models/riscv/hart.hpp"
#include "sw_stack/kernel/thread.hpp"

namespace subutai::guest {

class AddressSpace;
class Files;
class LinuxProcess;

/// One thread of a Linux program: a hart that runs on a thread of our kernel.
class Task {
 public:
  LinuxProcess& process() const;
  AddressSpace& memory() const;
  Files& files() const;
  Thread& thread() const;
  riscv::Hart& hart();
  /// 0 for the main thread, and then in the order of creation.
  std::uint32_t number() const;

  /// Sleeps until wake(), the deadline, or a signal that it does not block. `what` is for the
  /// report of a deadlock, as in "data in a pipe". It may return early, so test again.
  WaitResult block(std::string_view what, Cycles deadline = never);
  /// From this running task. It does nothing unless `sleeper` is in block().
  void wake(Task& sleeper);
  /// Sends itself a signal, such as SIGPIPE.
  void raise(int signal);
  /// Blocks these signals, and no others, until the current system call has returned and any
  /// handler has been entered, as `ppoll` does.
  void mask_signals_for_call(std::uint64_t mask);
};

}  // namespace subutai::guest
