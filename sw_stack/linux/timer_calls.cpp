// The system calls on timers that send signals.

#include <sys/time.h>

#include <cerrno>
#include <csignal>

#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/system_calls.hpp"

namespace subutai::guest {
namespace {

template <class Time>
struct TimerSetting {
  Time period, first;
};

/// Linux's `sigevent`.
struct TimerNotice {
  std::uint64_t value = 0;
  std::int32_t signal = SIGALRM;
  std::int32_t kind = SIGEV_SIGNAL;
  std::uint32_t tid = 0;
};

/// Whether its next signal would be dropped.
bool goes_unheard(LinuxProcess& process, const SignalTimer& timer) {
  const int signal = timer.info.number;
  if (signal == 0 || (timer.target != nullptr && timer.target->exited())) return true;
  const Signals& signals = process.signals();
  const Task& task = timer.target != nullptr ? *timer.target : process.tasks().front();
  return (signals.pending_for(task) & signal_bit(signal)) != 0 || signals.drops(task, signal);
}

void expire_signal_timer(LinuxProcess& process, SignalTimer& timer, Scheduler& here, Cycles due) {
  if (timer.period != 0 && timer.period != never) {
    // Periods that have passed are skipped. So are a millisecond's more while nobody takes the
    // signal, or a short period would leave the core no time for anything but interrupts.
    const Cycles pause = goes_unheard(process, timer) ? process.clocks().cycles_in(1'000'000) : 0;
    const Cycles earliest = here.core().now() + (timer.period < pause ? pause : 0);
    here.start_timer(timer.timer, earliest + timer.period - (earliest - due) % timer.period);
  }
  if (timer.info.number != 0) process.signals().send(here, timer.target, timer.info);
}

template <class Time>
void write_setting(Task& task, const SignalTimer& timer, Address out) {
  const Clocks& clocks = task.process().clocks();
  const Cycles due = timer.timer.due();
  // Zero would say that it is off.
  const Nanoseconds least = Time{0, 1}.nanoseconds();
  const Nanoseconds left =
      due == never ? 0 : std::max(clocks.length_of(due - std::min(due, clocks.now())), least);
  task.memory().put(out,
                    TimerSetting<Time>{Time::of(clocks.length_of(timer.period)), Time::of(left)});
}

template <class Time>
std::int64_t set_signal_timer(Task& task, SignalTimer& timer, Address wish, Address old,
                              bool absolute) {
  LinuxProcess& process = task.process();
  const Clocks& clocks = process.clocks();
  const auto setting = task.memory().get<TimerSetting<Time>>(wish);
  require_or(EINVAL, setting.first.is_valid() && setting.period.is_valid());
  if (old != 0) write_setting<Time>(task, timer, old);
  timer.timer.stop();
  timer.period = clocks.cycles_in(setting.period.nanoseconds());
  const Nanoseconds first = setting.first.nanoseconds();
  const Cycles due = absolute ? clocks.when(timer.clock, first) : clocks.after(first);
  if (first == 0 || due == never) return 0;
  timer.timer.application = task.thread().application();
  timer.timer.expire = [&process, &timer](Scheduler& here, Cycles was_due) {
    expire_signal_timer(process, timer, here, was_due);
  };
  task.thread().scheduler().start_timer(timer.timer, due);
  return 0;
}

SignalTimer& alarm_timer(Task& task, std::uint64_t which) {
  require_or(which == ITIMER_VIRTUAL || which == ITIMER_PROF ? ENOSYS : EINVAL,
             which == ITIMER_REAL);
  SignalTimer& timer = task.process().timers.front();
  timer.info = {.number = SIGALRM, .code = SI_KERNEL};
  return timer;
}

SignalTimer& created_timer(Task& task, std::uint64_t id) {
  SignalTimers& timers = task.process().timers;
  require_or(EINVAL, id < timers.size() && timers[id].in_use);
  return timers[id];
}

std::int64_t sys_getitimer(Task& task, const Arguments& arguments) {
  write_setting<TimeInMicroseconds>(task, alarm_timer(task, arguments[0]), arguments[1]);
  return 0;
}

std::int64_t sys_setitimer(Task& task, const Arguments& arguments) {
  return set_signal_timer<TimeInMicroseconds>(task, alarm_timer(task, arguments[0]), arguments[1],
                                              arguments[2], false);
}

std::int64_t sys_timer_create(Task& task, const Arguments& arguments) {
  require_or(ENOSYS, Clocks::has(int_argument(arguments[0])));
  SignalTimers& timers = task.process().timers;
  std::uint32_t id = 1;
  while (id < timers.size() && timers[id].in_use) ++id;
  require_or(EAGAIN, id < timers.size());
  const auto notice =
      arguments[1] == 0 ? TimerNotice{id} : task.memory().get<TimerNotice>(arguments[1]);
  const bool is_silent = notice.kind == SIGEV_NONE;
  require_or(EINVAL, is_silent || (notice.signal >= 1 && notice.signal <= last_signal));

  SignalTimer& timer = timers[id];
  timer.target =
      notice.kind == SIGEV_THREAD_ID ? &task.process().task_named_by(task, notice.tid) : nullptr;
  task.memory().put(arguments[2], id);
  timer.info = {.number = is_silent ? 0 : notice.signal,
                .code = SI_TIMER,
                .source = id,
                .value = notice.value};
  timer.clock = int_argument(arguments[0]);
  timer.period = 0;
  timer.in_use = true;
  return 0;
}

std::int64_t sys_timer_gettime(Task& task, const Arguments& arguments) {
  write_setting<TimeInNanoseconds>(task, created_timer(task, arguments[0]), arguments[1]);
  return 0;
}

std::int64_t sys_timer_settime(Task& task, const Arguments& arguments) {
  return set_signal_timer<TimeInNanoseconds>(task, created_timer(task, arguments[0]), arguments[2],
                                             arguments[3], (arguments[1] & TIMER_ABSTIME) != 0);
}

std::int64_t sys_timer_delete(Task& task, const Arguments& arguments) {
  SignalTimer& timer = created_timer(task, arguments[0]);
  timer.timer.stop();
  timer.in_use = false;
  return 0;
}

}  // namespace

std::span<const SystemCall> timer_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {102, "getitimer", "dx", sys_getitimer},
      {103, "setitimer", "dxx", sys_setitimer},
      {107, "timer_create", "dxx", sys_timer_create},
      {108, "timer_gettime", "dx", sys_timer_gettime},
      {110, "timer_settime", "dxxx", sys_timer_settime},
      {111, "timer_delete", "d", sys_timer_delete},
  });
  return rows;
}

}  // namespace subutai::guest
