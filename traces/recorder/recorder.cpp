#include "traces/recorder/recorder.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <cstring>
#include <memory>
#include <set>

#include "io/mapped_file.hpp"
#include "sim/errors.hpp"
#include "traces/recorder/launcher.hpp"
#include "traces/recorder/measured_log.hpp"
#include "traces/recorder/warnings.hpp"
#include "traces/writer.hpp"

namespace subutai::recorder {
namespace {

std::set<int> open_descriptors() {
  std::set<int> found;
  std::error_code no_proc;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_proc)) {
    found.insert(std::stoi(entry.path().filename()));
  }
  // The descriptor that read the listing is in it too, and is closed by now.
  std::erase_if(found, [](int file) { return fcntl(file, F_GETFD) < 0; });
  return found;
}

/// Opens the output with close-on-exec, so that the program inherits only what this process did. A
/// C++ stream cannot set that flag itself.
std::unique_ptr<io::CompressedOutput> open_privately(const std::filesystem::path& path) {
  const std::set<int> inherited = open_descriptors();
  auto output = std::make_unique<io::CompressedOutput>(path);
  for (const int file : open_descriptors()) {
    if (!inherited.contains(file)) fcntl(file, F_SETFD, FD_CLOEXEC);
  }
  return output;
}

/// The log to translate. A wrapper script leaves one for each process, so the busiest process that
/// has threads is taken for the program.
struct Choice {
  std::unique_ptr<io::MappedFile> file;
  LogHeader header{};
  Processes processes;
};

Choice choose_log(const std::vector<std::filesystem::path>& paths) {
  const auto merit = [](const LogHeader& log) { return std::pair(log.threads > 1, log.cpu_ns); };
  Choice choice;
  for (const auto& path : paths) {
    const io::MappedFile file(path, sizeof(LogHeader));
    const auto start = file.items<LogHeader>(0, 1);
    if (start.empty()) continue;
    const LogHeader header = start[0];  // A copy, since the process may have outlived the program.
    if (header.threads > 1) ++choice.processes.threaded;
    choice.processes.lost += header.lost_children;
    if (choice.file && merit(header) < merit(choice.header)) continue;
    choice.header = header;
    choice.file =
        std::make_unique<io::MappedFile>(path, log_chunk_bytes + header.entries * sizeof(Entry));
  }
  return choice;
}

std::string shell_words(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    const bool plain = !word.empty() && word.find_first_of(" \t\n'\"\\$*?;&|<>()#") == word.npos;
    line += plain ? " " : " '";
    for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
    line += plain ? "" : "'";
  }
  return line;
}

std::uint64_t count_calls(const traces::Trace& trace) {
  std::uint64_t calls = 0;
  for (const traces::Program& program : trace.programs) {
    for (const traces::Event event : program.events) calls += event.op() != traces::Op::Compute;
  }
  return calls;
}

}  // namespace

std::string Outcome::summary() const {
  std::string text =
      fmt::format("{} thread{}, {} call{}, {:.3f} s of CPU time", threads, threads == 1 ? "" : "s",
                  calls, calls == 1 ? "" : "s", static_cast<double>(cpu_ns) / 1e9);
  if (end_ns) text += fmt::format("; ends at {} ns of virtual time", *end_ns);
  return text;
}

Outcome record(const Request& request) {
  ensure(!request.command.empty(), "a recording has a program");
  const std::filesystem::path program = find_program(request.command[0]);
  if (std::error_code missing; std::filesystem::equivalent(program, request.output, missing)) {
    throw InputError("the trace would overwrite the program {}; give it another name",
                     request.command[0]);
  }
  const auto output = open_privately(request.output);
  int status = 0;
  Choice log;
  {
    const Launcher launcher(request.library, request.native, request.cpu_time);
    status = launcher.run(program, request.command);
    const auto logs = launcher.logs();
    log = choose_log(logs);
    log.processes.wait_status = status;
    if (!log.file && !logs.empty()) {
      throw Failure(
          "nothing was recorded: {} has no room for the log; set TMPDIR to a folder that has",
          launcher.temporary_folder().string());
    }
  }
  if (!log.file && WIFSIGNALED(status)) {
    throw Failure("nothing was recorded: {} was ended by signal {} ({}) as it started",
                  request.command[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  if (!log.file) {
    throw InputError(
        "nothing was recorded: {} did not load {}; it must be linked dynamically against glibc, "
        "find its libraries, and not be setuid",
        request.command[0], library_name);
  }

  const Translation translation =
      translate_measured(log.file->items<Entry>(log_chunk_bytes, log.header.entries), log.header);
  const bool cut_short = WIFSIGNALED(status) || log.header.error != 0;
  Outcome outcome{.exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                  .output = cut_short ? output->spare_older_file() : request.output,
                  .threads = translation.trace.threads.size(),
                  .calls = count_calls(translation.trace),
                  .cpu_ns = log.header.cpu_ns,
                  .end_ns = request.native ? std::nullopt : std::optional(log.header.end_ns),
                  .warnings = warnings_about(translation, log.header, log.processes),
                  .time_base = translation.trace.time_base.value_or(traces::TimeBase{})};
  if (auto doubt = doubt_about_marks(translation, program)) outcome.warnings.push_back(*doubt);

  std::vector<std::string> comments{
      fmt::format("Recorded {}:{}", request.native ? "natively" : "in virtual time",
                  shell_words(request.command)),
      outcome.summary()};
  for (const std::string& warning : outcome.warnings) comments.push_back("Warning: " + warning);
  write_trace(translation.trace, *output, comments);
  output->commit();
  return outcome;
}

}  // namespace subutai::recorder
