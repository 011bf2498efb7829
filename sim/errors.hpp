#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace subutai {

/// What kind of error it was. Programs must test this and not the message, which may be reworded.
enum class ErrorCode : std::uint8_t {
  Failure,
  OutOfMemory,
  BadInput,
  UnknownName,
  Unfinished,
  Deadlock,
  TimeLimit,
};

/// The code as JSON spells it, such as "unknown_name". Later releases keep these names.
std::string_view error_code_name(ErrorCode code);

/// An error with a message for the user, a code for programs, and the exit status it leads to.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message);
  /// Takes the most general code that has this exit status.
  Error(int exit_status, const std::string& message);

  /// Any exception as an Error. One that is not ours is a failure, or a lack of memory.
  static Error from(const std::exception& error);

  ErrorCode code() const { return code_; }
  int exit_status() const { return exit_status_; }
  /// The message without the list of details that may follow a colon at the end of a line.
  std::string_view summary() const;

 private:
  ErrorCode code_;
  int exit_status_;
};

/// An error with a formatted message. A handler for `Base` catches it too.
template <ErrorCode Code, class Base = Error>
class ErrorWithCode : public Base {
 public:
  template <class... Args>
  explicit ErrorWithCode(fmt::format_string<Args...> format, Args&&... args)
      : Base(Code, fmt::format(format, std::forward<Args>(args)...)) {}

 protected:
  ErrorWithCode(ErrorCode narrower, const std::string& message) : Base(narrower, message) {}
};

/// The host failed, as with a full disk, or the model broke one of its own rules.
using Failure = ErrorWithCode<ErrorCode::Failure>;
/// The user's trace, configuration or command line is wrong. Name the place, the cause and the fix.
using InputError = ErrorWithCode<ErrorCode::BadInput>;
/// The input names something that does not exist. Suggest the nearest name that does.
using UnknownName = ErrorWithCode<ErrorCode::UnknownName, InputError>;
/// The simulated program has not run to its end.
using ProgramStuck = ErrorWithCode<ErrorCode::Unfinished>;
using Deadlocked = ErrorWithCode<ErrorCode::Deadlock, ProgramStuck>;
using TimeLimitReached = ErrorWithCode<ErrorCode::TimeLimit, ProgramStuck>;

/// Checks one of the model's own rules, in every build type.
inline void ensure(bool holds, const char* rule) {
  if (!holds) [[unlikely]] {
    throw Failure("internal error: {}", rule);
  }
}

}  // namespace subutai
