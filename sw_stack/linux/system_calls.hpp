#pragma once

#include <span>

#include "sw_stack/linux/system_call.hpp"

namespace subutai::guest {

/// Carries out the `ecall` that the task has just executed.
void make_system_call(Task& task);

// The table of system calls, in parts by subject. Those on files are in files/.
std::span<const SystemCall> futex_calls();
std::span<const SystemCall> identity_calls();
std::span<const SystemCall> memory_calls();
std::span<const SystemCall> scheduling_calls();
std::span<const SystemCall> signal_calls();
std::span<const SystemCall> thread_calls();
std::span<const SystemCall> time_calls();
std::span<const SystemCall> timer_calls();

/// Linux's name for any call, also one that has no row.
std::string_view system_call_name(std::uint64_t number);

/// An argument that is an `int`, whose upper half Linux ignores.
constexpr std::int32_t int_argument(std::uint64_t argument) {
  return static_cast<std::int32_t>(argument);
}

/// Fails the system call unless the condition holds.
inline void require_or(int error, bool condition) {
  if (!condition) throw SystemCallError{error};
}

}  // namespace subutai::guest
