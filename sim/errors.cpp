#include "sim/errors.hpp"

#include <algorithm>
#include <array>
#include <new>

namespace subutai {
namespace {

struct ErrorRow {
  ErrorCode code;
  std::string_view name;
  int exit_status;
};

/// Of the rows with one exit status, the first is the most general.
constexpr auto error_rows = std::to_array<ErrorRow>({
    {ErrorCode::Failure, "failure", 1},
    {ErrorCode::OutOfMemory, "out_of_memory", 1},
    {ErrorCode::BadInput, "bad_input", 2},
    {ErrorCode::UnknownName, "unknown_name", 2},
    {ErrorCode::Unfinished, "unfinished", 3},
    {ErrorCode::Deadlock, "deadlock", 3},
    {ErrorCode::TimeLimit, "time_limit", 3},
});

/// The first row with this value in a column; the row of Failure if there is none.
template <class Value>
const ErrorRow& error_row_with(Value ErrorRow::* column, Value value) {
  const auto* const row = std::ranges::find(error_rows, value, column);
  return row == error_rows.end() ? error_rows.front() : *row;
}

}  // namespace

std::string_view error_code_name(ErrorCode code) {
  return error_row_with(&ErrorRow::code, code).name;
}

Error::Error(ErrorCode code, const std::string& message)
    : std::runtime_error(message),
      code_(code),
      exit_status_(error_row_with(&ErrorRow::code, code).exit_status) {}

Error::Error(int exit_status, const std::string& message)
    : std::runtime_error(message),
      code_(error_row_with(&ErrorRow::exit_status, exit_status).code),
      exit_status_(exit_status) {}

Error Error::from(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return *ours;
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return {ErrorCode::OutOfMemory, "out of memory; use a smaller trace or chip"};
  return {ErrorCode::Failure, error.what()};
}

std::string_view Error::summary() const {
  const std::string_view message = what();
  return message.substr(0, message.find(":\n"));
}

}  // namespace subutai
