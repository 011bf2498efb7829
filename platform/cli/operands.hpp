#pragma once

// What the words after a command's options stand for. A file's content decides, not its name.

#include <variant>

#include "platform/cli/command.hpp"
#include "platform/program_file.hpp"

namespace subutai::platform {

struct TraceFile {
  std::string path;
};
/// A JSON document that does not describe a program, such as saved results.
struct JsonFile {
  std::string path;
  Json content;
};
using Operand = std::variant<TraceFile, ProgramDescription, JsonFile>;

/// `own`, then the options that say how programs start: --sysroot, --env and the rest.
std::vector<Option> with_program_options(std::vector<Option> own = {});
Option sysroot_option();

/// If the first word after `--` is a program, the others are its arguments. Each program has the
/// command's options applied, and has been checked to be loadable. Throws InputError.
std::vector<Operand> read_operands(const Arguments& arguments);

}  // namespace subutai::platform
