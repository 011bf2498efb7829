#include "sw_stack/linux/system_calls.hpp"

#include <cerrno>

#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest {
namespace {

/// Above every number that Linux has given out. All higher ones share the last row.
constexpr std::uint32_t call_numbers = 512;
constexpr std::uint32_t write_vector_call = 66, futex_call = 98, signal_return_call = 139;

const SystemCall& row_of(std::uint64_t number) {
  static const auto table = [] {
    std::vector<SystemCall> rows;
    rows.reserve(call_numbers);
    for (std::uint32_t n = 0; n < call_numbers; ++n) {
      rows.push_back({n, system_call_name(n), "xxx",
                      [](Task&, const Arguments&) -> std::int64_t { return -ENOSYS; }});
    }
    for (const auto part :
         {file_calls(), futex_calls(), identity_calls(), memory_calls(), scheduling_calls(),
          signal_calls(), thread_calls(), time_calls(), timer_calls()}) {
      for (const SystemCall& row : part) rows.at(row.number) = row;
    }
    return rows;
  }();
  return table[std::min<std::uint64_t>(number, call_numbers - 1)];
}

std::int64_t result_of(Task& task, const SystemCall& call, const Arguments& arguments) {
  try {
    return call.run(task, arguments);
  } catch (const SystemCallError& error) {
    return -error.number;
  }
}

/// As signal(7) lists them, the calls that wait for a time or for a signal fail even under
/// SA_RESTART.
bool can_restart_after_handler(const SystemCall& call, const Arguments& arguments) {
  static constexpr std::array<std::string_view, 8> never_restarted = {
      "clock_nanosleep", "epoll_pwait", "epoll_pwait2",  "nanosleep",
      "ppoll",           "pselect6",    "rt_sigsuspend", "rt_sigtimedwait"};
  if (call.number == futex_call) return arguments[3] == 0;
  return std::ranges::find(never_restarted, call.name) == never_restarted.end();
}

bool restarts(const Task& task, const SystemCall& call, const Arguments& arguments) {
  if (call.number == signal_return_call) return false;
  return task.process().signals().next_handler(task) == nullptr ||
         (task.restarts_call() && can_restart_after_handler(call, arguments));
}

}  // namespace

void make_system_call(Task& task) {
  constexpr Address ecall_bytes = 4;
  LinuxProcess& process = task.process();
  const Costs& costs = process.kernel().costs();
  riscv::Registers& registers = task.hart().registers;
  const std::uint64_t number = registers.x[riscv::abi::a7];
  Arguments arguments;
  std::copy_n(&registers.x[riscv::abi::a0], arguments.size(), arguments.begin());

  if (number >= Vdso::first_call && process.loaded().vdso.contains(registers.pc)) {
    task.thread().execute(costs.library_call_cycles);
    registers.x[riscv::abi::a0] = result_of(task, row_of(number - Vdso::first_call), arguments);
    return;
  }

  const SystemCall& call = row_of(number);
  if (process.observer != nullptr) process.observer->system_call_began(task, call);
  task.thread().charge_to(call.account);
  task.thread().execute(costs.system_call_cycles);
  if (process.ended()) return task.exit();
  const std::string shown = process.log().entered(task, call, arguments);
  if (number == write_vector_call) process.overhear_loader(task, arguments);
  const std::int64_t result = result_of(task, call, arguments);
  process.log().returned(task, call, shown, task.exited() ? std::nullopt : std::optional(result));
  if (process.observer != nullptr)
    process.observer->system_call_ended(task, call, arguments, result);
  if (result == -EINTR && restarts(task, call, arguments)) {
    registers.pc -= ecall_bytes;
  } else {
    registers.x[riscv::abi::a0] = result;
  }
}

}  // namespace subutai::guest
