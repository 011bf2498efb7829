#pragma once

// What the commands that write a synthetic trace have in common.

#include "io/compressed_output.hpp"
#include "platform/cli/command.hpp"
#include "traces/trace.hpp"

namespace subutai::platform {

Option trace_output_option();
Option seed_option();
std::uint64_t seed_from(const Arguments& arguments);

/// The file of --output. Make it before the long work, so that a bad path is found early.
class TraceOutput {
 public:
  explicit TraceOutput(const Arguments& arguments);

  /// Writes the trace under a comment with the command that makes it again.
  void deliver(const traces::Trace& trace, const std::string& command);

 private:
  std::string name_;
  io::CompressedOutput file_;
};

}  // namespace subutai::platform
