#include <csignal>
#include <cstdlib>
#include <iostream>
#include <systemc>

#include "io/output_file.hpp"
#include "platform/cli/command.hpp"
#include "platform/json.hpp"
#include "platform/results/host.hpp"
#include "sim/errors.hpp"
#include "sim/spelling.hpp"

namespace subutai::platform {
namespace {

std::vector<Command> all_commands() {
  return {
      run_command(),  //
      compare_command(), advise_command(), inspect_command(),  generate_command(),
      fit_command(),     record_command(), traffic_command(),  latency_table_command(),
      config_command(),  fields_command(), examples_command(),
  };
}

std::string program_help(const std::vector<Command>& commands) {
  std::string text =
      "Usage: subutai-vp COMMAND [OPTION]...\n\n"
      "A virtual platform of a mesh manycore with hardware synchronization.\n\n";
  for (const Command& command : commands)
    text += fmt::format("  {:<15}{}\n", command.name, command.summary);
  return text +
         "\nsubutai-vp COMMAND --help describes a command; subutai-vp --version names this "
         "build.\n";
}

int dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    std::cerr << program_help(commands);
    return 2;
  }
  const std::string& first = words.front();
  if (first == "help" && words.size() > 1) return dispatch({words[1], "--help"});
  if (first == "--help" || first == "-h" || first == "help") {
    std::cout << program_help(commands);
    return 0;
  }
  if (first == "--version") {
    std::cout << fmt::format("subutai-vp {} (commit {}, build {})\n", version(), commit(),
                             build_hash());
    return 0;
  }
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == first) return command.execute({words.begin() + 1, words.end()});
    names.push_back(command.name);
  }
  throw UnknownName("unknown command '{}'; did you mean '{}'? --help lists them", first,
                    nearest(first, names));
}

/// Prints the error and returns its exit status. With SUBUTAI_ERROR_FORMAT=json it prints one line
/// of JSON, so that a calling program can test the code instead of matching the message.
int report_error(const Error& error) {
  const char* const format = std::getenv("SUBUTAI_ERROR_FORMAT");
  if (format != nullptr && std::string_view(format) == "json") {
    std::cerr << on_one_line({{"format", "subutai-error 1"},
                              {"code", error_code_name(error.code())},
                              {"message", error.what()}})
              << '\n';
  } else {
    std::cerr << "subutai-vp: " << error.what() << '\n';
  }
  return error.exit_status();
}

void discard_drafts_and_die(int signal) {
  io::OutputFile::discard_drafts();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A signal that was ignored, as under nohup, must stay ignored.
void handle_unless_ignored(int signal, void (*handler)(int)) {
  if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
}

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU}) {
    handle_unless_ignored(signal, discard_drafts_and_die);
  }
  // SIGXFSZ gets an empty handler, so that a write past `ulimit -f` fails as on a full disk.
  // SIG_IGN would do the same, but a recorded program would inherit it.
  handle_unless_ignored(SIGXFSZ, [](int /*signal*/) {});
}

}  // namespace
}  // namespace subutai::platform

int sc_main(int argc, char** argv) {
  using namespace subutai;
  platform::handle_signals();
  try {
    const int status = platform::dispatch({argv + 1, argv + argc});
    if (!std::cout.flush()) throw Failure("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    return platform::report_error(Error::from(error));
  }
}

int main(int argc, char** argv) {
  setenv("SC_COPYRIGHT_MESSAGE", "DISABLE", 1);
  return sc_core::sc_elab_and_sim(argc, argv);
}
