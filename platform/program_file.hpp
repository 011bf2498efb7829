#pragma once

#include <optional>

#include "platform/json.hpp"
#include "sw_stack/linux/invocation.hpp"

namespace subutai::platform {

/// A program as a user describes it: an invocation, and the files for its streams, not yet open.
struct ProgramDescription {
  guest::Invocation invocation;
  std::optional<std::string> input{};
  std::optional<std::string> output{};
  std::optional<std::string> errors{};
};

/// Whether the document is meant to be a program file, valid or not.
bool is_program_file(const Json& json);
/// Reads the content of the program file at `path` (docs/reference/commands.md). The paths in it
/// start at that file's folder. Throws InputError.
ProgramDescription parse_program_file(const Json& json, const std::filesystem::path& path);

/// Adds NAME=VALUE to the environment, in place of any earlier value. Throws InputError, starting
/// with `place`.
void set_variable(guest::Invocation& invocation, const std::string& assignment,
                  std::string_view place);

}  // namespace subutai::platform
