#pragma once

#include "io/compressed_output.hpp"
#include "platform/applications.hpp"
#include "platform/cli/command.hpp"
#include "sw_stack/emit/emitter.hpp"

namespace subutai::platform {

std::vector<Option> with_emit_options(std::vector<Option> own);

/// The file of --emit-trace, and what fills it. Make it before the long work, so that a bad path is
/// found early.
class TraceEmission {
 public:
  /// Null without --emit-trace. Throws InputError unless there is a `program`, whose calls the
  /// configuration lets us see.
  static std::unique_ptr<TraceEmission> requested_by(const Arguments& arguments,
                                                     const Config& config,
                                                     const guest::Invocation* program);
  TraceEmission(std::string path, const guest::EmitParams& params, std::vector<std::string> header);

  guest::ExecutionObserver& observer() { return emitter_; }
  /// Writes the file and says what it holds. `stuck` is as for Emitter::finish().
  void deliver(std::string_view stuck = {});

 private:
  std::string path_;
  io::CompressedOutput file_;
  guest::Emitter emitter_;
  std::vector<std::string> header_;
};

}  // namespace subutai::platform
