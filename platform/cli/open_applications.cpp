#include "platform/cli/open_applications.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "platform/cli/common.hpp"
#include "platform/cli/shared_input.hpp"
#include "platform/results/formats.hpp"
#include "sim/errors.hpp"
#include "sw_stack/kernel/heap.hpp"
#include "traces/reader.hpp"

namespace subutai::platform {
namespace {

Application application_of(const Operand& operand) {
  if (const auto* trace = std::get_if<TraceFile>(&operand)) return traces::read_trace(trace->path);
  if (const auto* program = std::get_if<ProgramDescription>(&operand)) return program->invocation;
  throw InputError(
      "{} is JSON, but no program file, which has \"format\": \"{}\"; settings and earlier results "
      "go after --config",
      std::get<JsonFile>(operand).path, program_format);
}

/// Checks the files that programs name, and program files too, as output_path() checks options.
void refuse_overwriting(const Arguments& arguments, const std::vector<Operand>& operands) {
  std::vector<std::string> read, written;
  for (const Operand& operand : operands) {
    const auto* program = std::get_if<ProgramDescription>(&operand);
    if (program == nullptr) continue;
    read.push_back(program->invocation.program);
    if (program->input) read.push_back(*program->input);
    if (program->output) written.push_back(*program->output);
    if (program->errors) written.push_back(*program->errors);
  }
  for (const char* option : output_options) {
    if (!arguments.has(option) || arguments.text(option) == "-") continue;
    const std::string path = arguments.required(option);
    refuse_if_among(path, read, fmt::format("--{}", option), "an input");
    refuse_if_among(path, written, fmt::format("--{}", option), "a program's output");
  }
  for (const std::string& path : written) {
    if (path == "-") throw InputError("--stdout and --stderr need the name of a file");
    refuse_if_among(path, read, "the program's output", "an input");
    refuse_if_among(path, inputs_named_by(arguments), "the program's output", "an input");
  }
}

mode_t kind_of_file(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

}  // namespace

OpenApplications::OpenApplications(const Arguments& arguments, const std::vector<Operand>& operands,
                                   std::span<const Config> configs) {
  // The number is checked first, because reading the traces takes time and memory.
  if (operands.size() > guest::Heap::max_applications) {
    throw InputError("{} traces are too many; give at most {}, programs included", operands.size(),
                     guest::Heap::max_applications);
  }
  refuse_overwriting(arguments, operands);
  for (const Operand& operand : operands) {
    applications_.push_back(application_of(operand));
    if (const auto* program = std::get_if<ProgramDescription>(&operand))
      connect_input(std::get<guest::Invocation>(applications_.back()), program->input);
  }
  for (const Config& config : configs) check_backends(config, applications_);
  const int our_output = arguments.text("json") == "-" ? STDERR_FILENO : STDOUT_FILENO;
  for (std::size_t position = 0; position < operands.size(); ++position) {
    const auto* program = std::get_if<ProgramDescription>(&operands[position]);
    if (program == nullptr) continue;
    auto& invocation = std::get<guest::Invocation>(applications_[position]);
    invocation.output = program->output ? open_output(*program->output) : our_output;
    invocation.errors = program->errors ? open_output(*program->errors) : STDERR_FILENO;
  }
}

OpenApplications::~OpenApplications() {
  for (const auto& [path, descriptor] : inputs_) close(descriptor);
  for (const auto& [path, descriptor] : outputs_) close(descriptor);
}

void OpenApplications::keep_files_private() {
  for (Application& application : applications_) {
    if (auto* program = std::get_if<guest::Invocation>(&application)) program->private_files = true;
  }
}

void OpenApplications::connect_input(guest::Invocation& invocation,
                                     const std::optional<std::string>& path) {
  if (path && *path != "-") {
    const auto [entry, is_new] = inputs_.try_emplace(place_of_file(*path), -1);
    if (is_new) entry->second = open(path->c_str(), O_RDONLY | O_CLOEXEC);
    if (entry->second < 0) throw InputError("cannot read {}: {}", *path, std::strerror(errno));
    if (kind_of_file(entry->second) == S_IFDIR)
      throw InputError("cannot read {}: it is a folder", *path);
    invocation.input = entry->second;
  }
  // A program reads a regular file at an offset of its own, so that needs no help to be shared.
  if (kind_of_file(invocation.input) == S_IFREG) return;
  auto& reader = readers_[invocation.input];
  if (!reader) reader = shared_input(invocation.input);
  invocation.read_input = reader;
}

int OpenApplications::open_output(const std::string& path) {
  const auto [entry, is_new] = outputs_.try_emplace(place_of_file(path), -1);
  // A path such as /dev/stderr is appended to. It may lead to a file that another process has open.
  const bool is_open_elsewhere =
      path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (is_open_elsewhere ? O_APPEND : O_TRUNC);
  if (is_new) entry->second = open(path.c_str(), flags, 0666);
  if (entry->second < 0) throw InputError("cannot write {}: {}", path, std::strerror(errno));
  return entry->second;
}

}  // namespace subutai::platform
