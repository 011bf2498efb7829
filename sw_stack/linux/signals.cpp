#include "sw_stack/linux/signals.hpp"

#include <bit>
#include <csignal>

#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/signal_frame.hpp"

namespace subutai::guest {
namespace {

constexpr int first_real_time_signal = 32;
constexpr SignalSet unblockable = signal_bit(SIGKILL) | signal_bit(SIGSTOP);
// Nobody could continue a stopped program, so the signals that stop one are ignored too.
constexpr SignalSet ignored_by_default =
    signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH) |
    signal_bit(SIGSTOP) | signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);

int lowest_signal(SignalSet set) { return std::countr_zero(set) + 1; }

}  // namespace

std::string signal_name(int signal) {
  static constexpr std::array<std::string_view, first_real_time_signal - 1> names = {
      "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1", "SEGV",
      "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN", "TTOU",
      "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "IO",   "PWR",  "SYS"};
  if (signal >= first_real_time_signal) return fmt::format("signal {}", signal);
  return fmt::format("SIG{}", names.at(signal - 1));
}

SignalStack SignalStack::seen_from(Address stack_pointer) const {
  if (bytes == 0) return {.flags = SS_DISABLE};
  return {begin, holds(stack_pointer) ? std::uint64_t{SS_ONSTACK} : 0, bytes};
}

bool PendingSignals::add(const SignalInfo& info) {
  constexpr std::size_t longest_queue = 1024;
  if ((set_ & signal_bit(info.number)) != 0) {
    if (info.number < first_real_time_signal) return true;
    if (queue_.size() >= longest_queue) return false;
  }
  set_ |= signal_bit(info.number);
  queue_.push_back(info);
  return true;
}

std::optional<SignalInfo> PendingSignals::take(SignalSet wanted) {
  if ((set_ & wanted) == 0) return std::nullopt;
  const int signal = lowest_signal(set_ & wanted);
  const auto oldest = std::ranges::find(queue_, signal, &SignalInfo::number);
  const SignalInfo info = *oldest;
  queue_.erase(oldest);
  if (std::ranges::count(queue_, signal, &SignalInfo::number) == 0) set_ &= ~signal_bit(signal);
  return info;
}

// Actions and masks.

bool Signals::is_ignored(int signal) const {
  const Address handler = action(signal).handler;
  return handler == SignalAction::ignore ||
         (handler == SignalAction::by_default && (ignored_by_default & signal_bit(signal)) != 0);
}

void Signals::set_action(int signal, const SignalAction& action) {
  actions_[signal - 1] = action;
  if (!is_ignored(signal)) return;
  const auto drop_from = [&](PendingSignals& pending) {
    while ((pending.set() & signal_bit(signal)) != 0) pending.take(signal_bit(signal));
  };
  drop_from(pending_);
  for (Task& task : process_.tasks()) drop_from(task.signals.pending);
}

void Signals::set_blocked(Task& task, SignalSet blocked) {
  task.signals.blocked = blocked & ~unblockable;
  for (SignalSet left = pending_.set() & blocked; left != 0; left &= left - 1)
    alert_a_taker(task.thread().scheduler(), lowest_signal(left));
  check(task);
}

// Sending.

// A blocked signal is kept even if ignored, since it may be waited for, or get a handler in time.
bool Signals::drops(const Task& task, int signal) const {
  return is_ignored(signal) && (task.signals.blocked & signal_bit(signal)) == 0;
}

bool Signals::send(Scheduler& here, Task* target, const SignalInfo& info) {
  if (drops(target != nullptr ? *target : process_.tasks().front(), info.number)) return true;
  if (!(target != nullptr ? target->signals.pending : pending_).add(info)) return false;
  if (target == nullptr) {
    alert_a_taker(here, info.number);
  } else if ((target->signals.wanted() & signal_bit(info.number)) != 0) {
    process_.kernel().signal(here, target->thread());
  }
  process_.note_progress();
  return true;
}

void Signals::alert_a_taker(Scheduler& here, int signal) {
  for (const Task& task : process_.tasks()) {
    if (!task.exited() && (task.signals.wanted() & signal_bit(signal)) != 0)
      return process_.kernel().signal(here, task.thread());
  }
}

// Taking.

SignalSet Signals::pending_for(const Task& task) const {
  return task.signals.pending.set() | pending_.set();
}

bool Signals::check(Task& task) const {
  const bool has_one = (pending_for(task) & task.signals.wanted()) != 0;
  task.thread().set_signal_pending(has_one);
  return has_one;
}

std::optional<SignalInfo> Signals::take(Task& task, SignalSet wanted) {
  const auto own = task.signals.pending.take(wanted);
  return own ? own : pending_.take(wanted);
}

const SignalAction* Signals::next_handler(const Task& task) const {
  for (const SignalSet pending : {task.signals.pending.set(), pending_.set()}) {
    for (SignalSet left = pending & ~task.signals.blocked; left != 0; left &= left - 1) {
      if (!is_ignored(lowest_signal(left))) return &action(lowest_signal(left));
    }
  }
  return nullptr;
}

void Signals::deliver(Task& task) {
  while (const auto info = take(task, ~task.signals.blocked)) {
    if (is_ignored(info->number)) continue;
    const std::string name = signal_name(info->number);
    if (action(info->number).handler == SignalAction::by_default) {
      process_.fail(task, info->number,
                    info->number == SIGABRT ? "aborted (SIGABRT)" : "was ended by " + name);
    }
    if (!enter_handler(task, *info))
      process_.fail(task, SIGSEGV, "had no room on its stack to handle " + name);
  }
  if (const auto before = std::exchange(task.signals.blocked_before, {}))
    set_blocked(task, *before);
}

bool Signals::deliver_fault(Task& task, const SignalInfo& info) {
  return action(info.number).handler > SignalAction::ignore &&
         (task.signals.blocked & signal_bit(info.number)) == 0 && enter_handler(task, info);
}

bool Signals::enter_handler(Task& task, const SignalInfo& info) {
  const SignalAction taken = action(info.number);
  const SignalSet blocked = task.signals.blocked;
  task.restartable_sequence.abort(task);
  if (!push_signal_frame(task, info, taken, task.signals.blocked_before.value_or(blocked)))
    return false;
  task.signals.blocked_before.reset();
  if ((taken.flags & SA_RESETHAND) != 0)
    actions_[info.number - 1].handler = SignalAction::by_default;
  const SignalSet itself = (taken.flags & SA_NODEFER) != 0 ? 0 : signal_bit(info.number);
  set_blocked(task, blocked | taken.mask | itself);
  process_.log().signal_delivered(task, info.number);
  return true;
}

}  // namespace subutai::guest
