#pragma once

// What the summaries say of executed programs. Each takes one run's results, and also those of a
// release that had no programs.

#include "platform/json.hpp"

namespace subutai::platform {

/// The exit status of a command whose program failed, although its results are complete.
inline constexpr int program_failed_status = 5;

bool ran_program(const Json& application);
bool ran_any_program(const Json& results);
/// Whether the programs kept their own library, so that its calls and objects were not counted.
bool ran_natively(const Json& results);
/// Whether any program exited with a status other than 0, or a fault ended it.
bool a_program_failed(const Json& results);
std::uint64_t instructions_in(const Json& results);
/// The share of the programs' waiting that no back end saw. Null if they did not wait.
Json unseen_share_of(const Json& results);

/// Lines for the end of the summary: instructions, system calls and waiting.
std::string program_lines(const Json& results);
/// Explains a speedup near 1, if much of the waiting was unseen. Otherwise it is empty.
std::string note_on_unseen_waiting(const Json& results);
/// A line for each program that failed, each starting with `prefix`.
std::string note_on_failures(const Json& results, std::string_view prefix = "");

/// How the programs of two runs ended differently, such as "its <stdout> differs". Empty if their
/// outputs and exit statuses are the same.
std::string difference_in_outcome(const Json& results, const Json& baseline);

}  // namespace subutai::platform
