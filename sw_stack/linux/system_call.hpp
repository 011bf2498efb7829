#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sw_stack/kernel/stats.hpp"

namespace subutai::guest {

class Task;

using Arguments = std::array<std::uint64_t, 6>;

/// Thrown to fail a system call. The host's errno values are those of riscv64 Linux too.
struct SystemCallError {
  int number = 0;
};

/// One row of the table of system calls.
struct SystemCall {
  std::uint32_t number = 0;
  std::string_view name;
  /// For the log, a letter for each argument: `d` decimal, `x` hexadecimal, `s` a string.
  std::string_view argument_formats;
  /// Runs on the task's own thread, after the cost of entering the kernel. It returns the result,
  /// or an errno negated, or throws SystemCallError. A wait that a signal ends gives EINTR, and
  /// the caller restarts it if the handler asks for that.
  std::int64_t (*run)(Task& task, const Arguments& arguments) = nullptr;
  /// Where its time goes. That in Task::block() always counts as sleep.
  Account account = Account::Compute;
};

}  // namespace subutai::guest
