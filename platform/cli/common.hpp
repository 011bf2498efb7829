#pragma once

// What the commands that simulate have in common.

#include "io/output_file.hpp"
#include "platform/cli/command.hpp"
#include "platform/config/config.hpp"
#include "platform/json.hpp"
#include "traces/trace.hpp"

namespace subutai::platform {

Option json_option();
/// `own`, then --config, --set and --json.
std::vector<Option> with_common_options(std::vector<Option> own = {});

Config config_from(const Arguments& arguments);
std::vector<traces::Trace> read_traces(const std::vector<std::string>& paths);

/// The path that the option names. Throws InputError if that would overwrite an input or another
/// output of the command.
std::string output_path(const Arguments& arguments, const std::string& option);

/// Where a command's outcome goes: text to standard output and JSON to the --json file, or with
/// `--json -` only JSON. Make it before the long work, so that a bad path is found early.
class Report {
 public:
  explicit Report(const Arguments& arguments);

  bool wants_json() const { return file_ || json_only_; }
  /// Also prints the "warnings" of `json` to standard error.
  void deliver(const Json& json, const std::string& text);

 private:
  std::optional<io::OutputFile> file_;
  bool json_only_ = false;
};

}  // namespace subutai::platform
