// The system calls that read clocks and sleep.

#include <sys/resource.h>

#include <cerrno>

#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/system_calls.hpp"

namespace subutai::guest {
namespace {

Nanoseconds cpu_time_of(const Task& task) {
  return task.process().clocks().length_of(task.thread().cycles_on_a_core());
}

Nanoseconds cpu_time_of(LinuxProcess& process) {
  Nanoseconds sum = 0;
  for (const Task& task : process.tasks()) sum += cpu_time_of(task);
  return sum;
}

Nanoseconds read_clock(Task& task, int clock) {
  LinuxProcess& process = task.process();
  if (Clocks::has(clock)) return process.clocks().read(clock);
  if (clock == CLOCK_PROCESS_CPUTIME_ID) return cpu_time_of(process);
  if (clock == CLOCK_THREAD_CPUTIME_ID) return cpu_time_of(task);
  // A negative clock holds the id of a thread or of a process, inverted, above three bits of kind.
  constexpr int of_a_thread = 4;
  require_or(EINVAL, clock < 0);
  const Task* owner = ~clock >> 3 == 0 ? &task : process.task_with_tid(~clock >> 3);
  if (owner == nullptr) throw SystemCallError{EINVAL};
  return (clock & of_a_thread) != 0 ? cpu_time_of(*owner) : cpu_time_of(process);
}

std::int64_t sys_clock_gettime(Task& task, const Arguments& arguments) {
  task.memory().put(arguments[1],
                    TimeInNanoseconds::of(read_clock(task, int_argument(arguments[0]))));
  return 0;
}

std::int64_t sys_clock_getres(Task& task, const Arguments& arguments) {
  read_clock(task, int_argument(arguments[0]));
  const Nanoseconds tick = std::max<Nanoseconds>(task.process().clocks().length_of(1), 1);
  if (arguments[1] != 0) task.memory().put(arguments[1], TimeInNanoseconds::of(tick));
  return 0;
}

std::int64_t sys_gettimeofday(Task& task, const Arguments& arguments) {
  if (arguments[0] != 0)
    task.memory().put(arguments[0], TimeInMicroseconds::of(read_clock(task, CLOCK_REALTIME)));
  if (arguments[1] != 0) task.memory().put(arguments[1], std::uint64_t{0});
  return 0;
}

/// If a signal cuts it short, it writes the time that is left to `rest`, unless that is null.
std::int64_t sleep_until(Task& task, Cycles deadline, Address rest) {
  WaitResult result = WaitResult::Woken;
  while (result == WaitResult::Woken) result = task.block("the end of a sleep", deadline);
  if (result == WaitResult::TimedOut) return 0;
  const Clocks& clocks = task.process().clocks();
  const Cycles left = deadline - std::min(deadline, clocks.now());
  if (rest != 0) task.memory().put(rest, TimeInNanoseconds::of(clocks.length_of(left)));
  return -EINTR;
}

std::int64_t sys_nanosleep(Task& task, const Arguments& arguments) {
  return sleep_until(task, task.process().clocks().after(read_time(task, arguments[0])),
                     arguments[1]);
}

std::int64_t sys_clock_nanosleep(Task& task, const Arguments& arguments) {
  const int clock = int_argument(arguments[0]);
  require_or(EINVAL, Clocks::has(clock));
  if ((arguments[1] & TIMER_ABSTIME) == 0) return sys_nanosleep(task, {arguments[2], arguments[3]});
  return sleep_until(task, task.process().clocks().when(clock, read_time(task, arguments[2])), 0);
}

// All CPU time counts as the user's.

std::int64_t sys_times(Task& task, const Arguments& arguments) {
  constexpr Nanoseconds tick = nanoseconds_per_second / 100;
  if (arguments[0] != 0)
    task.memory().put(arguments[0],
                      std::array<std::int64_t, 4>{cpu_time_of(task.process()) / tick});
  return read_clock(task, CLOCK_MONOTONIC) / tick;
}

std::int64_t sys_getrusage(Task& task, const Arguments& arguments) {
  struct {
    TimeInMicroseconds user, system;
    std::uint64_t peak_kib = 0;
    std::array<std::uint64_t, 13> counts{};
  } usage;
  const int who = int_argument(arguments[0]);
  require_or(EINVAL, who == RUSAGE_SELF || who == RUSAGE_THREAD || who == RUSAGE_CHILDREN);
  if (who != RUSAGE_CHILDREN) {
    usage.user = TimeInMicroseconds::of(who == RUSAGE_SELF ? cpu_time_of(task.process())
                                                           : cpu_time_of(task));
    usage.peak_kib = task.memory().frames().peak_bytes() / 1024;
  }
  task.memory().put(arguments[1], usage);
  return 0;
}

}  // namespace

std::span<const SystemCall> time_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {101, "nanosleep", "xx", sys_nanosleep, Account::Sleep},
      {113, "clock_gettime", "dx", sys_clock_gettime},
      {114, "clock_getres", "dx", sys_clock_getres},
      {115, "clock_nanosleep", "dxxx", sys_clock_nanosleep, Account::Sleep},
      {153, "times", "x", sys_times},
      {165, "getrusage", "dx", sys_getrusage},
      {169, "gettimeofday", "xx", sys_gettimeofday},
  });
  return rows;
}

}  // namespace subutai::guest
