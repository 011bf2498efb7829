#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/compressed_output.hpp"
#include "traces/trace.hpp"

namespace subutai::traces {

/// Writes the trace as text, whole or not at all; compressed if the name ends in .zst or .gz.
void write_trace(const Trace& trace, const std::filesystem::path& path,
                 const std::vector<std::string>& comments = {});

/// The same into a file that is already open. The caller commits it.
void write_trace(const Trace& trace, io::CompressedOutput& out,
                 const std::vector<std::string>& comments = {});

/// The line that starts every trace, then the comments, which may hold any text.
void write_header(io::CompressedOutput& out, const std::vector<std::string>& comments);

}  // namespace subutai::traces
