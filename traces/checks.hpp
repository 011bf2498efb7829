#pragma once

#include <fmt/core.h>

#include "sim/errors.hpp"
#include "traces/trace.hpp"

namespace subutai::traces {

/// Runs the checks that need whole programs, and sets Thread::created. Throws InputError.
/// The time depends on the length of the text alone, since repeats and ranges are not expanded.
void check_trace(Trace& trace);

/// The part of check_trace() that follows the mutexes and rwlocks that each thread holds.
void check_held_locks(const Trace& trace);

/// The part that follows handles. It also sets Trace::rotations and each handle's seat.
void check_handles(Trace& trace);

/// The place of an event, so that a check's error can name its line.
struct Site {
  const Trace& trace;
  const Program& program;
  std::size_t position;

  std::uint64_t line() const { return program.line_of(position); }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    throw InputError("{}: {}", trace.place(line()),
                     fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace subutai::traces
