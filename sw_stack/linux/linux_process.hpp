#pragma once

#include <deque>
#include <string>

#include "sw_stack/linux/address_space.hpp"
#include "sw_stack/linux/invocation.hpp"
#include "sw_stack/linux/params.hpp"
#include "sw_stack/linux/task.hpp"
#include "sw_stack/workload/process.hpp"

namespace subutai::guest {

/// An executable part of an ELF file, in a program's memory.
struct MappedCode {
  std::string host_path;
  Address begin = 0;
  Address end = 0;
  std::uint64_t file_offset = 0;  ///< Of `begin`.
};

/// What the layer above hears of a running program.
class LinuxListener {
 public:
  virtual ~LinuxListener() = default;

  /// For the program, its loader and every library, before any of that code runs.
  virtual void mapped(const MappedCode& code) = 0;
  virtual void unmapped(Address begin, Address end) = 0;
  /// Runs on the task's thread, and may take simulated time. It must change the task's `pc` or
  /// call Hart::pass_hook(). A SystemCallError{EFAULT} from it ends the program as a wild pointer
  /// does. Pending signals are delivered when it returns.
  virtual void hook_reached(Task& task, std::uint32_t value) = 0;
  // For messages. Each is empty if nothing is known.
  virtual std::string function_at(Address pc) const = 0;
  virtual std::string variable_at(Address address) const = 0;
};

/// Throws InputError, which says what to do, unless the program and its loader can be loaded.
void check_program(const Invocation& invocation);

/// A riscv64 Linux program on our kernel: its memory, files, signals and tasks.
class LinuxProcess {
 public:
  /// Loads the program and adds its main thread, so it belongs in Workload::add_threads(). The
  /// arguments must outlive it. Throws InputError.
  LinuxProcess(Process& process, const Invocation& invocation, const ProgramParams& params,
               LinuxListener& listener);
  void start();

  Process& process() const;
  const Invocation& invocation() const;
  const ProgramParams& params() const;
  AddressSpace& memory();
  Files& files();
  /// Those that have ended too, by number.
  std::deque<Task>& tasks();
  const Task& task_of(const Thread& thread) const;

  /// The cycle at which a clock, such as CLOCK_REALTIME, shows that time.
  Cycles deadline_at(int clock, std::int64_t seconds, std::int64_t nanoseconds) const;
  /// What a clock shows now.
  std::int64_t nanoseconds_on(int clock) const;
  /// Ends the program as a fault does. `what` completes "thread 3, in main, ...".
  [[noreturn]] void fail(Task& task, int signal, const std::string& what);

  // As in Workload, for what the tasks wait for in system calls and in spins.
  bool holds_back(const Thread& thread) const;
  std::string describe_wait(const Thread& thread) const;

  /// Fills in all but what only the listener can know. Throws InputError if the loader found no
  /// library that the program needs.
  ProgramReport report() const;
};

}  // namespace subutai::guest
