#include <fmt/core.h>

#include "platform/cli/command.hpp"
#include "platform/cli/resources.hpp"
#include "sim/errors.hpp"
#include "traces/recorder/recorder.hpp"

namespace subutai::platform {
namespace {

std::filesystem::path preloaded_library() {
  const std::filesystem::path here = program_folder();
  const std::filesystem::path installed = here.parent_path() / "lib/subutai-vp";
  for (const std::filesystem::path& folder : {here, installed}) {
    if (exists(folder / recorder::library_name)) return folder / recorder::library_name;
  }
  throw Failure("the recorder is missing: there is no {} in {} or {}", recorder::library_name,
                here.string(), installed.string());
}

int record_program(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  if (output == "-") {
    throw InputError("standard output belongs to the recorded program; give --output a file");
  }
  const recorder::Outcome outcome = recorder::record({.command = arguments.operands,
                                                      .output = output,
                                                      .library = preloaded_library(),
                                                      .native = arguments.has("native"),
                                                      .cpu_time = arguments.has("cpu-time")});
  for (const std::string& warning : outcome.warnings) {
    fmt::print(stderr, "subutai-vp: warning: {}\n", warning);
  }
  if (outcome.output != output) {
    fmt::print(stderr, "subutai-vp: warning: a recording that was cut short does not replace {}\n",
               output);
  }
  fmt::print(stderr, "subutai-vp: recorded {}: {}\n", outcome.output.string(), outcome.summary());
  fmt::print(stderr, "subutai-vp: its time base: {}\n", describe(outcome.time_base));
  return outcome.exit_status;
}

}  // namespace

Command record_command() {
  return {.name = "record",
          .usage = "-o FILE [OPTION]... -- PROGRAM [ARG]...",
          .summary = "Record the threads and synchronization of an unmodified program",
          .options = {{"output,o", "FILE", "The trace to write; .zst or .gz compresses it"},
                      {"native", "", "Let the program run freely, not in virtual time"},
                      {"cpu-time", "", "Measure CPU time even where instructions can be counted"}},
          .min_operands = 1,
          .max_operands = Command::many,
          .run = record_program};
}

}  // namespace subutai::platform
