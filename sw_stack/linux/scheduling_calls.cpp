// The system calls on where and when threads run.

#include <sched.h>

#include <cerrno>

#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/system_calls.hpp"

namespace subutai::guest {
namespace {

/// A set of CPUs is whole 64-bit words.
std::size_t cpu_set_bytes(const Kernel& kernel) { return (kernel.cpus().size() + 63) / 64 * 8; }

std::int64_t sys_sched_getaffinity(Task& task, const Arguments& arguments) {
  const Kernel& kernel = task.process().kernel();
  const std::vector<TileId>& allowed = task.process().task_named_by(task, arguments[0]).affinity;
  std::vector<std::byte> set(cpu_set_bytes(kernel));
  require_or(EINVAL, arguments[1] >= set.size() && arguments[1] % 8 == 0);
  for (std::size_t cpu = 0; cpu < kernel.cpus().size(); ++cpu) {
    const TileId core = kernel.cpus()[cpu];
    if (allowed.empty() ? kernel.is_open(index(core)) : std::ranges::count(allowed, core) > 0)
      set[cpu / 8] |= std::byte{1} << cpu % 8;
  }
  task.memory().write(arguments[2], set);
  return std::ssize(set);
}

std::int64_t sys_sched_setaffinity(Task& task, const Arguments& arguments) {
  Kernel& kernel = task.process().kernel();
  Task& target = task.process().task_named_by(task, arguments[0]);
  std::vector<std::byte> set(cpu_set_bytes(kernel));
  task.memory().read(arguments[2],
                     std::span(set).first(std::min<std::size_t>(arguments[1], set.size())));
  std::vector<TileId> allowed;
  bool leaves_one_out = false;
  for (std::size_t cpu = 0; cpu < kernel.cpus().size(); ++cpu) {
    const TileId core = kernel.cpus()[cpu];
    if (!kernel.is_open(index(core))) continue;
    if ((set[cpu / 8] >> cpu % 8 & std::byte{1}) != std::byte{0}) {
      allowed.push_back(core);
    } else {
      leaves_one_out = true;
    }
  }
  require_or(EINVAL, !allowed.empty());
  target.affinity = leaves_one_out ? allowed : std::vector<TileId>();
  // A task moves on its way back to user mode, so one that is running must be interrupted.
  if (kernel.confine(target.thread(), target.affinity))
    kernel.signal(task.thread().scheduler(), target.thread());
  return 0;
}

std::int64_t sys_sched_yield(Task& task, const Arguments& /*arguments*/) {
  task.thread().scheduler().yield();
  return 0;
}

std::int64_t sys_getcpu(Task& task, const Arguments& arguments) {
  const std::uint32_t cpu = task.process().kernel().cpu_on(task.thread().core().tile());
  if (arguments[0] != 0) task.memory().put(arguments[0], cpu);
  if (arguments[1] != 0) task.memory().put(arguments[1], std::uint32_t{0});
  return 0;
}

// Every thread has the ordinary policy and priority, and the user may not ask for another.

std::int64_t sys_sched_getscheduler(Task& task, const Arguments& arguments) {
  task.process().task_named_by(task, arguments[0]);
  return SCHED_OTHER;
}

std::int64_t sys_sched_setscheduler(Task& task, const Arguments& arguments) {
  return int_argument(arguments[1]) == sys_sched_getscheduler(task, arguments) ? 0 : -EPERM;
}

std::int64_t sys_sched_getparam(Task& task, const Arguments& arguments) {
  task.memory().put(arguments[1], std::int32_t{0});
  return 0;
}

std::int64_t sys_sched_setparam(Task& task, const Arguments& arguments) {
  return task.memory().get<std::int32_t>(arguments[1]) == 0 ? 0 : -EINVAL;
}

template <int OfRealTime>
std::int64_t sys_priority_bound(Task& /*task*/, const Arguments& arguments) {
  return arguments[0] == SCHED_FIFO || arguments[0] == SCHED_RR ? OfRealTime : 0;
}

/// The call returns 20 less the nice value.
std::int64_t sys_getpriority(Task& /*task*/, const Arguments& /*arguments*/) { return 20; }

std::int64_t sys_setpriority(Task& /*task*/, const Arguments& arguments) {
  return int_argument(arguments[2]) == 0 ? 0 : -EACCES;
}

}  // namespace

std::span<const SystemCall> scheduling_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {118, "sched_setparam", "dx", sys_sched_setparam},
      {119, "sched_setscheduler", "ddx", sys_sched_setscheduler},
      {120, "sched_getscheduler", "d", sys_sched_getscheduler},
      {121, "sched_getparam", "dx", sys_sched_getparam},
      {122, "sched_setaffinity", "ddx", sys_sched_setaffinity, Account::Scheduler},
      {123, "sched_getaffinity", "ddx", sys_sched_getaffinity},
      {124, "sched_yield", "", sys_sched_yield, Account::Scheduler},
      {125, "sched_get_priority_max", "d", sys_priority_bound<99>},
      {126, "sched_get_priority_min", "d", sys_priority_bound<1>},
      {140, "setpriority", "ddd", sys_setpriority},
      {141, "getpriority", "dd", sys_getpriority},
      {168, "getcpu", "xx", sys_getcpu},
  });
  return rows;
}

}  // namespace subutai::guest
