#pragma once

#include <string_view>

/// Each hands any bytes to a reader, and returns whether it accepted them. A refusal must be an
/// InputError, and what was accepted must survive being written and read again. Whatever else
/// happens is a finding, and ends in an exception or a sanitizer's report.
namespace subutai::fuzz {

bool try_trace(std::string_view bytes);

/// Takes the bytes as a file and, if that is refused, each of their lines as a --set.
bool try_config(std::string_view bytes);

/// Decodes the bytes as instructions, and loads them as an ELF file. Nothing is written again.
bool try_program(std::string_view bytes);

}  // namespace subutai::fuzz
