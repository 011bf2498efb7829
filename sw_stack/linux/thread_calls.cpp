// The system calls that make and end threads.

#include <sched.h>

#include <cerrno>

#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/program_futex.hpp"
#include "sw_stack/linux/system_calls.hpp"

namespace subutai::guest {
namespace {

/// The argument of `clone3`.
struct CloneRequest {
  std::uint64_t flags = 0;
  Address process_descriptor = 0;
  Address child_tid = 0;
  Address parent_tid = 0;
  std::uint64_t exit_signal = 0;
  Address stack = 0;
  std::uint64_t stack_bytes = 0;
  Address thread_pointer = 0;
};

std::int64_t clone_thread(Task& parent, const CloneRequest& request) {
  constexpr std::uint64_t makes_a_thread = CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
  const auto asks_for = [&](std::uint64_t flags) { return (request.flags & flags) == flags; };
  require_or(ENOSYS, asks_for(makes_a_thread));
  LinuxProcess& process = parent.process();
  AddressSpace& memory = parent.memory();
  parent.thread().execute(process.kernel().costs().create_cycles);

  Task& child = process.add_task();
  riscv::Registers& registers = child.hart().registers;
  registers = parent.hart().registers;
  registers.x[riscv::abi::a0] = 0;
  if (request.stack != 0) registers.x[riscv::abi::sp] = request.stack + request.stack_bytes;
  if (asks_for(CLONE_SETTLS)) registers.x[riscv::abi::tp] = request.thread_pointer;
  if (asks_for(CLONE_CHILD_CLEARTID)) child.tid_word = request.child_tid;
  child.stack_top = registers.x[riscv::abi::sp];
  child.signals.blocked = parent.signals.blocked;
  child.name = parent.name;
  child.affinity = parent.affinity;
  process.kernel().confine(child.thread(), child.affinity);

  // As in Linux, a bad place for the id does not stop the new thread.
  const auto store_tid = [&](Address word) {
    if (memory.allows(word, sizeof child.tid(), riscv::Use::Store)) memory.put(word, child.tid());
  };
  if (asks_for(CLONE_PARENT_SETTID)) store_tid(request.parent_tid);
  if (asks_for(CLONE_CHILD_SETTID)) store_tid(request.child_tid);
  if (process.observer != nullptr) process.observer->task_created(parent, child);
  process.kernel().launch(parent.thread(), child.thread());
  return child.tid();
}

std::int64_t sys_clone(Task& task, const Arguments& arguments) {
  return clone_thread(task, {.flags = arguments[0],
                             .child_tid = arguments[4],
                             .parent_tid = arguments[2],
                             .stack = arguments[1],
                             .thread_pointer = arguments[3]});
}

std::int64_t sys_clone3(Task& task, const Arguments& arguments) {
  require_or(EINVAL, arguments[1] >= sizeof(CloneRequest));
  return clone_thread(task, task.memory().get<CloneRequest>(arguments[0]));
}

std::int64_t sys_exit(Task& task, const Arguments& arguments) {
  task.exit();
  // This hands any signal that it was to take for the process to another task.
  task.process().signals().set_blocked(task, ~SignalSet{0});
  release_futexes_at_exit(task);
  task.process().task_exited(task, int_argument(arguments[0]) & 0xff);
  return 0;
}

std::int64_t sys_exit_group(Task& task, const Arguments& arguments) {
  task.exit();
  task.process().end(task, int_argument(arguments[0]) & 0xff);
  return 0;
}

std::int64_t sys_set_tid_address(Task& task, const Arguments& arguments) {
  task.tid_word = arguments[0];
  return task.tid();
}

std::int64_t sys_rseq(Task& task, const Arguments& arguments) {
  constexpr std::uint64_t area_bytes = 32, unregister = 1;
  const auto [area, bytes, flags, signature, unused, unused_too] = arguments;
  RestartableSequence& sequence = task.restartable_sequence;
  if (flags == unregister) {
    require_or(EINVAL, area == sequence.area);
    sequence = {};
    return 0;
  }
  require_or(EINVAL, flags == 0 && area % area_bytes == 0 && bytes >= area_bytes);
  require_or(area == sequence.area ? EBUSY : EINVAL, sequence.area == 0);
  require_or(EFAULT, task.memory().allows(area, area_bytes, riscv::Use::Store));
  sequence = {.area = area};
  return 0;
}

/// A program can have no child to wait for.
std::int64_t sys_wait(Task& /*task*/, const Arguments& /*arguments*/) { return -ECHILD; }

}  // namespace

std::span<const SystemCall> thread_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {93, "exit", "d", sys_exit, Account::Sync},
      {94, "exit_group", "d", sys_exit_group},
      {95, "waitid", "ddxx", sys_wait},
      {96, "set_tid_address", "x", sys_set_tid_address},
      {220, "clone", "xxxxx", sys_clone, Account::Sync},
      {260, "wait4", "dxxx", sys_wait},
      {293, "rseq", "xdxx", sys_rseq},
      {435, "clone3", "xd", sys_clone3, Account::Sync},
  });
  return rows;
}

}  // namespace subutai::guest
