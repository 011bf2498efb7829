#include "traces/recorder/launcher.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "io/elf_file.hpp"
#include "sim/errors.hpp"
#include "traces/recorder/log_format.hpp"

namespace subutai::recorder {
namespace {

namespace fs = std::filesystem;

bool is_executable(const fs::path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable) && access(path.c_str(), X_OK) == 0;
}

fs::path search_path(const std::string& name) {
  const char* variable = std::getenv("PATH");
  std::istringstream folders(variable != nullptr ? variable : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    if (is_executable(candidate)) return candidate;
  }
  if (is_executable(name)) {
    throw InputError("there is no program '{0}' on the PATH; write ./{0} for the one here", name);
  }
  throw InputError("there is no program '{}' on the PATH; check its name, or give its path", name);
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// While it lives, the signals that would end this process wait to be relayed.
class SignalRelay {
 public:
  SignalRelay() {
    sigemptyset(&relayed_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD}) {
      sigaddset(&relayed_, signal);
    }
    sigprocmask(SIG_BLOCK, &relayed_, &old_mask_);
    // SIGCHLD gets its default action, because ignoring it would lose the exit status.
    old_child_handler_ = std::signal(SIGCHLD, SIG_DFL);
  }
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() {
    // Pending signals are discarded. The one that stopped the program may have been sent to this
    // process too, which must live on to write the trace.
    const timespec no_time{};
    while (sigtimedwait(&relayed_, nullptr, &no_time) > 0) continue;
    restore();
  }

  void restore() const {
    std::signal(SIGCHLD, old_child_handler_);
    sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
  }

  int wait_for(pid_t child) const {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
      siginfo_t info{};
      const int signal = sigwaitinfo(&relayed_, &info);
      // A signal from the terminal is not relayed, since the program has received it too.
      if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL && info.si_pid != child) {
        kill(child, signal);
      }
    }
    return status;
  }

 private:
  sigset_t relayed_{}, old_mask_{};
  void (*old_child_handler_)(int) = nullptr;
};

}  // namespace

fs::path find_program(const std::string& name) {
  fs::path path = name.find('/') == std::string::npos ? search_path(name) : fs::path(name);
  std::error_code unreadable;
  if (!fs::exists(path, unreadable)) throw InputError("cannot run {}: there is no such file", name);
  if (fs::is_directory(path, unreadable)) throw InputError("cannot run {}: it is a folder", name);
  if (!is_executable(path)) {
    throw InputError("cannot run {0}: it is not executable; try chmod +x {0}", name);
  }
  const io::ElfFile file(path);
  if (file.is_static()) {
    throw InputError(
        "cannot record {}: it is statically linked, and the recorder is a preloaded library; "
        "link it without -static",
        name);
  }
  if (file.is_32_bit()) {
    throw InputError("cannot record {}: it is a 32-bit program; build it for 64 bits", name);
  }
  return path;
}

Launcher::Launcher(const fs::path& library, bool native, bool cpu_time)
    : library_(fs::absolute(library)), native_(native), cpu_time_(cpu_time) {
  const char* variable = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(variable != nullptr && *variable != 0 ? variable : "/tmp");
  std::string folder = parent / "subutai-record-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) {
    throw Failure("cannot make a folder in {}: {}; set TMPDIR to a writable one", parent.string(),
                  std::strerror(errno));
  }
  log_folder_ = folder_ = folder;
  if (geteuid() == 0) {
    // A process that has given up root must still be able to start its log. So anyone may write to
    // the folder for logs, but only the program can learn its name.
    folder += "/XXXXXX";
    if (mkdtemp(folder.data()) != nullptr) log_folder_ = folder;
    fs::permissions(log_folder_, fs::perms{01733});
    fs::permissions(folder_, fs::perms{0711});
  }
  // LD_PRELOAD has no way to quote its separators.
  if (library_.string().find_first_of(" :") != std::string::npos) {
    fs::create_symlink(library_, folder_ / library_.filename());
    library_ = folder_ / library_.filename();
  }
}

Launcher::~Launcher() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::vector<std::string> Launcher::environment() const {
  std::vector<std::string> lines;
  for (char** line = environ; *line != nullptr; ++line) lines.emplace_back(*line);
  const auto remove = [&](const char* name) {
    const std::string start = fmt::format("{}=", name);
    std::erase_if(lines, [&](const std::string& line) { return line.starts_with(start); });
  };
  const auto prepend = [&](const char* name, const std::string& value) {
    const char* old = std::getenv(name);
    remove(name);
    lines.push_back(old == nullptr ? fmt::format("{}={}", name, value)
                                   : fmt::format("{}={}:{}", name, value, old));
  };
  prepend("LD_PRELOAD", library_);
  // AddressSanitizer refuses to start behind another library.
  prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  remove(log_folder_variable);
  remove(native_variable);
  remove(cpu_time_variable);
  lines.push_back(fmt::format("{}={}", log_folder_variable, log_folder_.string()));
  if (native_) lines.push_back(fmt::format("{}=1", native_variable));
  if (cpu_time_) lines.push_back(fmt::format("{}=1", cpu_time_variable));
  return lines;
}

int Launcher::run(const fs::path& program, std::vector<std::string> command) const {
  std::vector<std::string> variables = environment();
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> settings = pointers_to(variables);
  const SignalRelay relay;
  std::array<int, 2> error_pipe{};
  const pid_t child = pipe2(error_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Failure("cannot start {}: {}", command[0], std::strerror(errno));
  int error = 0;
  if (child == 0) {
    relay.restore();
    // The program dies with the recorder, so that killing the recorder leaves nothing running.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execvpe(program.c_str(), arguments.data(), settings.data());
    error = errno;
    _exit(write(error_pipe[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  close(error_pipe[1]);
  const bool failed = read(error_pipe[0], &error, sizeof error) > 0;
  close(error_pipe[0]);
  const int status = relay.wait_for(child);
  if (failed && error == ENOENT) {
    throw InputError("cannot run {}: its interpreter is missing; check a script's #! line",
                     command[0]);
  }
  if (failed) throw InputError("cannot run {}: {}", command[0], std::strerror(error));
  return status;
}

std::vector<fs::path> Launcher::logs() const {
  std::vector<fs::path> paths;
  std::error_code removed;
  for (const auto& entry : fs::directory_iterator(log_folder_, removed)) {
    if (entry.path().extension() == ".log") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace subutai::recorder
