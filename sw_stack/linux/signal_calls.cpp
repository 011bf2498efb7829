// The system calls on signals. A program can signal only itself.

#include <cerrno>
#include <csignal>

#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/signal_frame.hpp"
#include "sw_stack/linux/system_calls.hpp"

namespace subutai::guest {
namespace {

SignalSet read_signal_set(const Task& task, Address set, std::uint64_t bytes) {
  require_or(EINVAL, bytes == sizeof(SignalSet));
  return task.memory().get<SignalSet>(set);
}

// Actions, masks and stacks.

std::int64_t sys_sigaction(Task& task, const Arguments& arguments) {
  const int signal = int_argument(arguments[0]);
  require_or(EINVAL, signal >= 1 && signal <= last_signal && arguments[3] == sizeof(SignalSet));
  Signals& signals = task.process().signals();
  const SignalAction old = signals.action(signal);
  if (arguments[1] != 0) {
    require_or(EINVAL, signal != SIGKILL && signal != SIGSTOP);
    signals.set_action(signal, task.memory().get<SignalAction>(arguments[1]));
  }
  if (arguments[2] != 0) task.memory().put(arguments[2], old);
  return 0;
}

std::int64_t sys_sigprocmask(Task& task, const Arguments& arguments) {
  const SignalSet old = task.signals.blocked;
  if (arguments[1] != 0) {
    const SignalSet set = read_signal_set(task, arguments[1], arguments[3]);
    const int how = int_argument(arguments[0]);
    require_or(EINVAL, how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK);
    task.process().signals().set_blocked(task, how == SIG_BLOCK     ? old | set
                                               : how == SIG_UNBLOCK ? old & ~set
                                                                    : set);
  }
  if (arguments[2] != 0) task.memory().put(arguments[2], old);
  return 0;
}

std::int64_t sys_sigpending(Task& task, const Arguments& arguments) {
  task.memory().put(arguments[0],
                    task.process().signals().pending_for(task) & task.signals.blocked);
  return 0;
}

std::int64_t sys_sigaltstack(Task& task, const Arguments& arguments) {
  constexpr std::uint64_t smallest_stack = 2048;
  const SignalStack old = task.signals.stack.seen_from(task.hart().registers.x[riscv::abi::sp]);
  if (arguments[0] != 0) {
    const auto wish = task.memory().get<SignalStack>(arguments[0]);
    const bool disables = int_argument(wish.flags) == SS_DISABLE;
    require_or(EPERM, old.flags != SS_ONSTACK);
    require_or(EINVAL, disables || (int_argument(wish.flags) & ~SS_ONSTACK) == 0);
    require_or(ENOMEM, disables || wish.bytes >= smallest_stack);
    task.signals.stack = disables ? SignalStack{} : wish;
  }
  if (arguments[1] != 0) task.memory().put(arguments[1], old);
  return 0;
}

std::int64_t sys_sigreturn(Task& task, const Arguments& /*arguments*/) {
  task.process().signals().set_blocked(task, pop_signal_frame(task));
  return static_cast<std::int64_t>(task.hart().registers.x[riscv::abi::a0]);
}

// Waiting.

std::int64_t sys_sigsuspend(Task& task, const Arguments& arguments) {
  task.mask_signals_for_call(read_signal_set(task, arguments[0], arguments[1]));
  for (;;) {
    if (task.block("a signal") == WaitResult::Interrupted) return -EINTR;
  }
}

std::int64_t sys_sigtimedwait(Task& task, const Arguments& arguments) {
  const SignalSet set = read_signal_set(task, arguments[0], arguments[3]) & ~signal_bit(SIGKILL);
  const Cycles deadline =
      arguments[2] == 0 ? never : task.process().clocks().after(read_time(task, arguments[2]));
  task.signals.awaited = set;
  WaitResult result = WaitResult::Woken;
  while (result == WaitResult::Woken) result = task.block("a signal", deadline);
  task.signals.awaited = 0;
  const auto info = task.process().signals().take(task, set);
  if (!info) return result == WaitResult::TimedOut ? -EAGAIN : -EINTR;
  if (arguments[1] != 0) task.memory().put(arguments[1], *info);
  return info->number;
}

// Sending.

/// Signal 0 only asks whether the target exists.
std::int64_t send_signal_to(Task& task, Task* target, std::uint64_t signal, SignalInfo info) {
  info.number = int_argument(signal);
  require_or(EINVAL, info.number >= 0 && info.number <= last_signal);
  if (info.number == 0) return 0;
  return task.process().signals().send(task.thread().scheduler(), target, info) ? 0 : -EAGAIN;
}

void require_own_process(std::uint64_t pid) {
  require_or(ESRCH, int_argument(pid) == LinuxProcess::pid);
}

Task* signalled_task(Task& task, std::uint64_t tid) {
  require_or(EINVAL, int_argument(tid) > 0);
  return &task.process().task_named_by(task, tid);
}

std::int64_t sys_kill(Task& task, const Arguments& arguments) {
  // The program is alone in its process group, which 0 and its negated id stand for.
  const std::int32_t pid = int_argument(arguments[0]);
  if (pid != 0 && pid != -LinuxProcess::pid) require_own_process(pid);
  return send_signal_to(task, nullptr, arguments[1],
                        {.code = SI_USER, .source = LinuxProcess::sender_ids});
}

std::int64_t sys_tkill(Task& task, const Arguments& arguments) {
  return send_signal_to(task, signalled_task(task, arguments[0]), arguments[1],
                        {.code = SI_TKILL, .source = LinuxProcess::sender_ids});
}

std::int64_t sys_tgkill(Task& task, const Arguments& arguments) {
  require_own_process(arguments[0]);
  return sys_tkill(task, {arguments[1], arguments[2]});
}

std::int64_t sys_sigqueueinfo(Task& task, const Arguments& arguments) {
  require_own_process(arguments[0]);
  return send_signal_to(task, nullptr, arguments[1], task.memory().get<SignalInfo>(arguments[2]));
}

std::int64_t sys_tgsigqueueinfo(Task& task, const Arguments& arguments) {
  require_own_process(arguments[0]);
  return send_signal_to(task, signalled_task(task, arguments[1]), arguments[2],
                        task.memory().get<SignalInfo>(arguments[3]));
}

}  // namespace

std::span<const SystemCall> signal_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {129, "kill", "dd", sys_kill},
      {130, "tkill", "dd", sys_tkill},
      {131, "tgkill", "ddd", sys_tgkill},
      {132, "sigaltstack", "xx", sys_sigaltstack},
      {133, "rt_sigsuspend", "xd", sys_sigsuspend, Account::Sleep},
      {134, "rt_sigaction", "dxxd", sys_sigaction},
      {135, "rt_sigprocmask", "dxxd", sys_sigprocmask},
      {136, "rt_sigpending", "xd", sys_sigpending},
      {137, "rt_sigtimedwait", "xxxd", sys_sigtimedwait, Account::Sleep},
      {138, "rt_sigqueueinfo", "ddx", sys_sigqueueinfo},
      {139, "rt_sigreturn", "", sys_sigreturn},
      {240, "rt_tgsigqueueinfo", "dddx", sys_tgsigqueueinfo},
  });
  return rows;
}

}  // namespace subutai::guest
