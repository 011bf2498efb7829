#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/types.hpp"

namespace subutai::guest {

class LinuxProcess;
class Scheduler;
class Task;

/// Signals are numbered from 1. The host's numbers and SA_ flags are those of riscv64 Linux too.
using SignalSet = std::uint64_t;
inline constexpr int last_signal = 64;
constexpr SignalSet signal_bit(int signal) { return SignalSet{1} << (signal - 1); }
/// Such as "SIGSEGV".
std::string signal_name(int signal);

// These three are laid out as the program sees them.
struct SignalInfo {
  std::int32_t number = 0;
  std::int32_t error = 0;
  std::int32_t code = 0;
  std::int32_t padding = 0;
  std::uint64_t source = 0;  ///< The address of a fault, the sender's ids, or the timer.
  std::uint64_t value = 0;
  std::array<std::uint64_t, 12> rest{};
};

struct SignalAction {
  static constexpr Address by_default = 0, ignore = 1;

  Address handler = by_default;
  std::uint64_t flags = 0;
  SignalSet mask = 0;
};

struct SignalStack {
  Address begin = 0;
  std::uint64_t flags = 0;
  std::uint64_t bytes = 0;

  bool holds(Address stack_pointer) const { return stack_pointer - begin - 1 < bytes; }
  /// As `sigaltstack` describes it to a thread with that stack pointer.
  SignalStack seen_from(Address stack_pointer) const;
};

/// Signals that have been sent and not yet taken. Only real-time signals queue up.
class PendingSignals {
 public:
  SignalSet set() const { return set_; }
  /// False if the queue is full.
  bool add(const SignalInfo& info);
  /// The one with the lowest number among `wanted`.
  std::optional<SignalInfo> take(SignalSet wanted);

 private:
  SignalSet set_ = 0;
  std::vector<SignalInfo> queue_;
};

/// The part of the signal state that each task has for itself.
struct TaskSignals {
  SignalSet blocked = 0;
  SignalSet awaited = 0;                      ///< By `sigtimedwait`.
  std::optional<SignalSet> blocked_before{};  ///< While a system call has a mask of its own.
  PendingSignals pending{};
  SignalStack stack{};

  SignalSet wanted() const { return ~blocked | awaited; }
};

/// The signals of one process: sending them, choosing who takes them, and entering handlers.
///
/// Invariant: a task that has a signal to take has Thread::signal_pending() set, and has been
/// interrupted for it. A signal to the whole process alerts one task that does not block it.
class Signals {
 public:
  explicit Signals(LinuxProcess& process) : process_(process) {}

  const SignalAction& action(int signal) const { return actions_[signal - 1]; }
  void set_action(int signal, const SignalAction& action);
  SignalSet pending_for(const Task& task) const;
  /// Whether sending that signal to the task would have no effect.
  bool drops(const Task& task, int signal) const;

  // These may take simulated time, to interrupt another core.
  /// From the core `here`, to one task or, without one, to the process. False if its queue is full.
  bool send(Scheduler& here, Task* target, const SignalInfo& info);
  /// For the running task. Another takes over any signal to the process that it now blocks.
  void set_blocked(Task& task, SignalSet blocked);

  /// Whether it has a signal to take. It makes Thread::signal_pending() agree.
  bool check(Task& task) const;
  std::optional<SignalInfo> take(Task& task, SignalSet wanted);
  /// The action of the first handler that deliver() would enter, if any.
  const SignalAction* next_handler(const Task& task) const;
  /// Enters the handlers of all that the task has to take, or ends the program.
  void deliver(Task& task);
  /// Enters the handler of a fault. False if it has none that can be entered.
  bool deliver_fault(Task& task, const SignalInfo& info);

 private:
  bool is_ignored(int signal) const;
  bool enter_handler(Task& task, const SignalInfo& info);
  void alert_a_taker(Scheduler& here, int signal);

  LinuxProcess& process_;
  std::array<SignalAction, last_signal> actions_{};
  PendingSignals pending_;
};

}  // namespace subutai::guest
