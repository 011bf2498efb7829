#include "traces/recorder/warnings.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "io/elf_file.hpp"

namespace subutai::recorder {
namespace {

std::string thread_list(const Translation::Threads& threads) {
  if (threads.size() > 4) return fmt::format("{} threads", threads.size());
  return fmt::format("thread{} {}", threads.size() == 1 ? "" : "s", fmt::join(threads, ", "));
}

std::string counted(std::uint64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string_view cause_of_block(std::uint64_t system_call) {
  switch (system_call) {
    case SYS_futex:
      return "a raw futex (as in OpenMP, std::future, std::latch, or a lock inside the C library)";
    case SYS_wait4:
    case SYS_waitid:
      return "a wait for a child process";
    case SYS_rt_sigtimedwait:
    case SYS_rt_sigsuspend:
      return "a wait for a signal";
    default:
      return "I/O or another system call";
  }
}

std::string milliseconds(std::uint64_t nanoseconds) {
  return fmt::format("{:.0f} ms", static_cast<double>(nanoseconds) / 1e6);
}

struct Warnings {
  template <class... Args>
  void add_if(bool needed, fmt::format_string<Args...> format, Args&&... args) {
    if (needed) lines.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  std::vector<std::string> lines;
};

void warn_of_processes(const LogHeader& log, const Processes& processes, Warnings& warnings) {
  const std::string_view program(log.program, strnlen(log.program, sizeof log.program));
  const int status = processes.wait_status;
  warnings.add_if(WIFSIGNALED(status),
                  "the trace was cut short: the recorded program was ended by signal {} ({})",
                  WTERMSIG(status), strsignal(WTERMSIG(status)));
  warnings.add_if(log.error != 0,
                  "the trace was cut short: the recorder's log could not grow: {}; record again "
                  "with {}",
                  std::strerror(log.error),
                  log.error == ENOSPC ? "TMPDIR set to a folder with more room"
                                      : "a shorter run or higher limits (ulimit)");
  warnings.add_if(log.complete == 0 && log.threads > 1 && !WIFSIGNALED(status) && log.error == 0,
                  "the trace may be cut short: the recorded process {} did not reach exit; it "
                  "called _exit or exec, was killed, or outlived the command",
                  program);
  warnings.add_if(
      processes.threaded > 1,
      "{} processes had threads when recorded, and the trace holds only the busiest, {}",
      processes.threaded, program);
  warnings.add_if(processes.lost > 0,
                  "{} of the recorded program's child processes could not open a log, as after a "
                  "chroot, and went unrecorded",
                  processes.lost);
  warnings.add_if(log.threads <= 1,
                  "the recorded program {} started no thread; if it runs the real program, that "
                  "must be linked dynamically and keep LD_PRELOAD",
                  program);
}

void warn_of_waits(const Translation& translation, Warnings& warnings) {
  for (const auto& [function, threads] : translation.spinning) {
    warnings.add_if(true,
                    "{} spun on plain memory in {}; the trace has that as compute, not as a wait",
                    thread_list(threads), function);
  }
  std::map<std::string_view, Translation::Threads> by_cause;
  for (const auto& [call, threads] : translation.blocked) {
    by_cause[cause_of_block(call)].insert(threads.begin(), threads.end());
  }
  for (const auto& [cause, threads] : by_cause) {
    warnings.add_if(true, "{} blocked in {}; the trace does not know what ended the wait",
                    thread_list(threads), cause);
  }
}

void warn_of_threads(const Translation& translation, const LogHeader& log, Warnings& warnings) {
  constexpr std::uint64_t least_work_ns = 1'000'000;
  Translation::Threads unfinished;
  std::uint64_t work_ns = 0;
  for (const auto& [thread, cpu_ns] : translation.unfinished) {
    if (cpu_ns < least_work_ns) continue;
    unfinished.insert(thread);
    work_ns += cpu_ns;
  }
  warnings.add_if(!unfinished.empty(),
                  "{} had not ended when the recorded program did, as is usual with OpenMP; the "
                  "trace has the {} of work that no call followed as compute, without any waits",
                  thread_list(unfinished), milliseconds(work_ns));
  warnings.add_if(!translation.adopted.empty(),
                  "the recorder did not see {} start, as when the C library makes a thread for a "
                  "timer or for I/O; the trace lacks the cause, and any time that the whole "
                  "program waited for it",
                  thread_list(translation.adopted));
  warnings.add_if(!translation.pinned.empty(),
                  "the recorded program set the CPU affinity or scheduling policy of {}; the trace "
                  "has neither, so threads that had to share a CPU may run side by side",
                  thread_list(translation.pinned));
  warnings.add_if(log.unseen_cpu_ns > 0,
                  "the trace lacks {} of CPU time, used by threads that the recorder never saw or "
                  "by signal handlers that interrupted a call",
                  milliseconds(log.unseen_cpu_ns));
}

void warn_of_calls(const Translation& translation, const LogHeader& log, Warnings& warnings) {
  warnings.add_if(log.shared_calls > 0, "the trace lacks {} on process-shared or robust objects",
                  counted(log.shared_calls, "call"));
  warnings.add_if(log.unseen_calls > 0,
                  "the trace lacks {} made in a signal handler, inside another call, after a "
                  "thread's end, or by a reader that had to overtake a writer",
                  counted(log.unseen_calls, "call"));
  warnings.add_if(log.rebound_libraries > 0,
                  "the recorded program loaded a library with RTLD_DEEPBIND; the trace lacks any "
                  "calls that its constructors made");
  warnings.add_if(log.unseen_libraries > 0,
                  "the recorded program loaded a library with dlmopen, or with RTLD_DEEPBIND from "
                  "a search path of its own; the trace lacks that library's calls, and has long "
                  "condition waits as sleeps");
  warnings.add_if(
      translation.foreign_unlocks > 0,
      "{} came from a thread that did not hold the lock; in the trace the holder unlocks",
      counted(translation.foreign_unlocks, "unlock"));
  warnings.add_if(translation.unposted_permits > 0,
                  "{} had no visible post; in the trace the semaphore starts that much higher",
                  counted(translation.unposted_permits, "semaphore wait"));
}

void warn_of_time_base(const Translation& translation, const LogHeader& log, Warnings& warnings) {
  warnings.add_if(log.counting == Counting::Broken,
                  "a thread could not keep its instruction counter, as on a processor with two "
                  "kinds of core, so the whole trace counts CPU time");
  if (translation.trace.time_base != traces::calibrated_nanoseconds) return;
  // The time inside calls is kept out of the trace, but 3% to 6% of it shows up between them, as
  // in caches that a call has left cold. At this ratio that is up to a third of the recorded work.
  constexpr std::uint64_t rivalling_ratio = 5, least_overhead_ns = 20'000'000;
  warnings.add_if(log.recorder_cpu_ns >= std::max(least_overhead_ns, rivalling_ratio * log.cpu_ns),
                  "the recorder's overhead may rival the work: the calls took {}, and the work "
                  "between them only {}, so compute comes out too long; record on a host that "
                  "counts instructions, or execute the program",
                  milliseconds(log.recorder_cpu_ns), milliseconds(log.cpu_ns));
}

}  // namespace

std::optional<std::string> doubt_about_marks(const Translation& translation,
                                             const std::filesystem::path& program) {
  if (std::ranges::count(translation.trace.objects, traces::ObjectKind::Mark,
                         &traces::Object::kind) > 0) {
    return std::nullopt;
  }
  const io::ElfFile file(program);
  const auto defines = [&](std::string_view name) {
    return std::ranges::count(file.symbols(), name, &io::ElfFile::Symbol::name) > 0;
  };
  if (defines("__parsec_roi_begin")) {
    return "the trace has no region of interest, since PARSEC's hooks are linked into the recorded "
           "program; link them as a shared library, or use subutai_roi.h";
  }
  if (defines("subutai_roi_begin")) {
    return "the trace has no region of interest, although the recorded program includes "
           "subutai_roi.h; if it did reach a mark, compile it with -fPIE and link it with GNU ld";
  }
  return std::nullopt;
}

std::vector<std::string> warnings_about(const Translation& translation, const LogHeader& log,
                                        const Processes& processes) {
  Warnings warnings;
  warn_of_processes(log, processes, warnings);
  warn_of_waits(translation, warnings);
  warn_of_threads(translation, log, warnings);
  warn_of_calls(translation, log, warnings);
  warn_of_time_base(translation, log, warnings);
  return std::move(warnings.lines);
}

}  // namespace subutai::recorder
