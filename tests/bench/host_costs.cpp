// Measures Linux and glibc on this machine, for configs/linux.json (docs/model/software.md).
// Prints cycles, by timing a chain of dependent additions in the same run.

#include <fmt/core.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace {

double now_ns() {
  return std::chrono::duration<double, std::nano>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

/// The time of one `step`: the median over batches of `batch`, less the cost of reading the clock.
/// `prepare` and `finish` run around each batch, untimed.
double median_ns(int batch, const auto& step, const auto& prepare, const auto& finish) {
  std::vector<double> samples;
  for (int sample = 0; sample < 501; ++sample) {
    prepare();
    const double before_clock = now_ns();
    const double start = now_ns();
    for (int done = 0; done < batch; ++done) step();
    samples.push_back((now_ns() - start - (start - before_clock)) / batch);
    finish();
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

double median_ns(int batch, const auto& step) {
  return median_ns(batch, step, [] {}, [] {});
}

double cycle_ns() {
  long sum = 0;
  long one = 1;
  return median_ns(10'000,
                   [&] {
#pragma GCC unroll 8
                     for (int addition = 0; addition < 8; ++addition) {
                       sum += one;
                       asm volatile("" : "+r"(sum), "+r"(one));
                     }
                   }) /
         8;
}

// glibc skips its atomics until a process has had a second thread.
double library_call_ns() {
  std::thread([] {}).join();
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  return median_ns(1000,
                   [&] {
                     pthread_mutex_lock(&mutex);
                     pthread_mutex_unlock(&mutex);
                   }) /
         2;
}

double system_call_ns() {
  return median_ns(100, [] { syscall(SYS_getppid); });
}

// Two threads yield to each other, so each of our yields is two calls and two switches.
double yield_with_switch_ns() {
  const std::jthread other([](const std::stop_token& stop) {
    while (!stop.stop_requested()) sched_yield();
  });
  sched_yield();
  return median_ns(20, sched_yield) / 2;
}

// An interrupt cannot be timed from user space. A fault on a page that maps the shared zero page
// enters and leaves the kernel by the same kind of gate and does little else.
double trap_ns() {
  constexpr int pages = 64;
  const long page_bytes = sysconf(_SC_PAGESIZE);
  void* area = nullptr;
  volatile char* next = nullptr;
  return median_ns(
      pages, [&] { static_cast<void>(*std::exchange(next, next + page_bytes)); },
      [&] {
        area = mmap(nullptr, pages * page_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        next = static_cast<char*>(area);
      },
      [&] { munmap(area, pages * page_bytes); });
}

// The sleepers are batch threads on our own core, so they do not run until we let them.
double wakeup_ns(double system_call) {
  constexpr int sleeper_count = 16;
  std::atomic<int> round = 0;
  std::atomic<int> asleep = 0;
  const auto wake_all = [&] { syscall(SYS_futex, &round, FUTEX_WAKE_PRIVATE, sleeper_count); };
  std::vector<std::jthread> sleepers(sleeper_count);
  for (std::jthread& sleeper : sleepers) {
    sleeper = std::jthread([&] {
      const sched_param none{};
      sched_setscheduler(0, SCHED_BATCH, &none);
      for (int seen = 0; (seen = round) >= 0;) {
        ++asleep;
        syscall(SYS_futex, &round, FUTEX_WAIT_PRIVATE, seen, nullptr);
      }
    });
  }
  const auto await_sleepers = [&] {
    while (asleep < sleeper_count) usleep(100);
    asleep = 0;
    ++round;
  };
  const double all = median_ns(1, wake_all, await_sleepers, [] {});
  round = -1;
  wake_all();
  return (all - system_call) / sleeper_count;
}

double create_ns() {
  std::thread child;
  return median_ns(1, [&] { child = std::thread([] {}); }, [] {}, [&] { child.join(); });
}

}  // namespace

int main() {
  cpu_set_t one_core;
  CPU_ZERO(&one_core);
  CPU_SET(sched_getcpu(), &one_core);
  sched_setaffinity(0, sizeof(one_core), &one_core);

  const double cycle = cycle_ns();
  fmt::print("One cycle takes {:.3f} ns\n", cycle);
  const auto print = [&](const char* name, double ns) {
    fmt::print("{:<20}{:>8.0f}\n", name, ns / cycle);
  };
  print("library_call_cycles", library_call_ns());
  const double system_call = system_call_ns();
  print("system_call_cycles", system_call);
  print("switch_cycles", yield_with_switch_ns() - system_call);
  print("interrupt_cycles", trap_ns());
  print("wakeup_cycles", wakeup_ns(system_call));
  print("create_cycles", create_ns() - system_call);
}
