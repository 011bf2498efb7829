#include "traces/recorder/preload/spin_detector.hpp"

#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace subutai::recorder {
namespace {

constexpr Nanoseconds probe_interval = 100 * millisecond;
/// The signal stack is large, since the program's own handlers run on it too if they ask for a
/// signal stack. Its lowest page is a guard.
constexpr std::size_t signal_stack_bytes = std::size_t{256} << 10;

/// Tests an address without risking a fault. The kernel reads the signal mask there before it
/// rejects the invalid request, so EINVAL means that the read succeeded.
bool is_readable(std::uintptr_t address) {
  return libc().syscall(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(std::uint64_t)) != 0 &&
         errno == EINVAL;
}

bool blocks_sampling(pid_t tid) {
  std::array<char, 4096> status{};
  read_task_file(tid, "status", status.data(), status.size());
  const char* mask = std::strstr(status.data(), "SigBlk:");
  return mask == nullptr || (std::strtoull(mask + 7, nullptr, 16) >> (SIGURG - 1) & 1) != 0;
}

struct Sample {
  std::uintptr_t code = 0;
  std::uint64_t state = 0xcbf29ce484222325;
  bool pauses = false;
  bool left_kernel = false;  ///< A loop of equal system calls is no spin.

  void add(const void* data, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) {
      state = (state ^ static_cast<const unsigned char*>(data)[i]) * 0x100000001b3;
    }
  }

  /// Unoptimized code keeps its loop counters on the stack. Only this page is surely mapped.
  void add_stack(std::uintptr_t top) {
    const std::uintptr_t begin = is_readable(top - 128) ? top - 128 : top;
    const std::uintptr_t end = std::min(top + 256, (top + 4095) / 4096 * 4096);
    add(reinterpret_cast<const void*>(begin), end - begin);  // NOLINT(performance-no-int-to-ptr)
  }

  template <class Instruction>
  bool follows(Instruction instruction) const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto* before = reinterpret_cast<const void*>(code - sizeof instruction);
    return code % 4096 >= sizeof instruction &&
           std::memcmp(before, &instruction, sizeof instruction) == 0;
  }
};

Sample take_sample([[maybe_unused]] const mcontext_t& machine) {
  Sample sample;
#if defined(__x86_64__)
  sample.code = machine.gregs[REG_RIP];
  sample.add(machine.gregs, REG_RIP * sizeof(greg_t));
  sample.add(machine.fpregs->_st, sizeof machine.fpregs->_st);
  sample.add(machine.fpregs->_xmm, sizeof machine.fpregs->_xmm);
  sample.add_stack(machine.gregs[REG_RSP]);
  sample.pauses = sample.follows(std::uint16_t{0x90f3});
  sample.left_kernel = sample.follows(std::uint16_t{0x050f});
#elif defined(__aarch64__)
  sample.code = machine.pc;
  sample.add(machine.regs, sizeof machine.regs);
  sample.add(machine.__reserved, 528);  // The vector registers come first.
  sample.add_stack(machine.sp);
  sample.pauses = sample.follows(std::uint32_t{0xd503203f});
  sample.left_kernel = sample.follows(std::uint32_t{0xd4000001});
#endif
  return sample;
}

}  // namespace

void read_task_file(pid_t tid, const char* name, char* text, std::size_t size) {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%d/%s", tid, name);
  text[0] = '\0';
  const int file = open_file(path.data(), O_RDONLY);
  if (file < 0) return;
  text[std::max(libc().syscall(SYS_read, file, text, size - 1), 0L)] = '\0';
  close_file(file);
}

bool SpinDetector::signal_is_ours() {
  struct sigaction action{};
  sigaction(SIGURG, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return action.sa_sigaction == on_signal;
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  return sigaction(SIGURG, &action, nullptr) == 0;
}

void SpinDetector::start() {
  stack_t stack{};
  libc().syscall(SYS_sigaltstack, nullptr, &stack);
  has_stack_ = (stack.ss_flags & SS_DISABLE) == 0;
  if (has_stack_) return;
  stack_ = map_memory(signal_stack_bytes);
  if (stack_ == nullptr) return;
  libc().syscall(SYS_mprotect, stack_, page_bytes, PROT_NONE);
  stack = {.ss_sp = stack_, .ss_flags = 0, .ss_size = signal_stack_bytes};
  has_stack_ = libc().syscall(SYS_sigaltstack, &stack, nullptr) == 0;
}

void SpinDetector::probe(pid_t tid, clockid_t cpu_clock, Nanoseconds cpu) {
  if (cpu < next_probe_) return;
  next_probe_ = cpu + probe_interval;
  if (!has_stack_ || blocks_sampling(tid) || !signal_is_ours()) return;
  if (timer_ < 0) {
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGURG;
    event.sigev_value.sival_ptr = this;
    event._sigev_un._tid = tid;
    if (libc().syscall(SYS_timer_create, cpu_clock, &event, &timer_) != 0) return;
  }
  samples_ = 0;
  set_timer(millisecond);
}

void SpinDetector::set_timer(Nanoseconds interval) const {
  const itimerspec times{to_timespec(interval), to_timespec(interval)};
  libc().syscall(SYS_timer_settime, timer_, 0, &times, nullptr);
}

void SpinDetector::stop() {
  if (timer_ >= 0) libc().syscall(SYS_timer_delete, timer_);
  timer_ = -1;
  if (stack_ == nullptr) return;
  stack_t stack{};
  libc().syscall(SYS_sigaltstack, nullptr, &stack);
  stack.ss_flags = SS_DISABLE;
  if (stack.ss_sp != stack_ || libc().syscall(SYS_sigaltstack, &stack, nullptr) == 0) {
    unmap_memory(stack_, signal_stack_bytes);
  }
}

void SpinDetector::on_signal(int /*signal*/, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER) return;
  const int saved_errno = errno;
  auto* detector = static_cast<SpinDetector*>(info->si_value.sival_ptr);
  detector->sample(*static_cast<ucontext_t*>(context));
  errno = saved_errno;
}

void SpinDetector::sample(const ucontext_t& context) {
  const std::size_t taken = samples_++;
  if (taken + 1 >= states_.size()) set_timer(0);
  if (taken >= states_.size()) return;
  const Sample sample = take_sample(context.uc_mcontext);
  const bool repeats = std::count(states_.begin(), states_.begin() + taken, sample.state) > 0;
  if (sample.pauses || (repeats && !sample.left_kernel)) finding_ = sample.code;
  states_[taken] = sample.state;
}

}  // namespace subutai::recorder
