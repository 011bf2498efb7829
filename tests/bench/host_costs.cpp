// Measures Linux and glibc on this machine, as for configs/linux.json (docs/model/software.md).
// Prints cycles, by timing a chain of dependent additions in the same run.
//
//   host_costs [FILE]    also writes a configuration that describes two cores of this machine

#include <fmt/core.h>
#include <fmt/os.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <system_error>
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

void pin_to(int cpu) {
  cpu_set_t one_core;
  CPU_ZERO(&one_core);
  CPU_SET(cpu, &one_core);
  if (sched_setaffinity(0, sizeof(one_core), &one_core) != 0)
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot run on CPU {}", cpu));
}

double atomic_ns() {
  std::atomic<long> sum = 0;
  return median_ns(1000, [&] { ++sum; });
}

// Each thread waits for its own value and flips it, by a compare-and-swap that it retries at once.
double ping_pong_ns() {
  constexpr int stop = 2;
  alignas(64) std::atomic<int> ball = 0;
  const auto flip = [&ball](int from) {
    int seen = from;
    while (!ball.compare_exchange_strong(seen, 1 - from) && seen != stop) seen = from;
    return seen != stop;
  };
  const std::jthread other([&] {
    pin_to(1);
    while (flip(1)) continue;
  });
  const double round_trip = median_ns(200, [&] { flip(0); });
  while (ball != 0) continue;
  ball = stop;
  return round_trip / 2;
}

struct RemoteWake {
  double call_ns;     ///< Of the waker.
  double latency_ns;  ///< From the start of that call until the sleeper has left the kernel.
};

// The sleeper has a core of its own, which has had time to halt.
RemoteWake remote_wake() {
  constexpr double halting_ns = 20'000;
  std::atomic<int> round = 0;
  std::atomic<int> seen = 0;
  const auto wake = [&] {
    ++round;
    syscall(SYS_futex, &round, FUTEX_WAKE_PRIVATE, 1);
  };
  const auto await_sleeper = [&] {
    while (seen != round) continue;
  };
  const auto let_it_halt = [&] {
    for (const double start = now_ns(); now_ns() < start + halting_ns;) continue;
  };
  const std::jthread sleeper([&] {
    pin_to(1);
    for (int last = 0; (last = seen = round.load()) >= 0;)
      syscall(SYS_futex, &round, FUTEX_WAIT_PRIVATE, last, nullptr);
  });
  const double call = median_ns(1, wake, let_it_halt, await_sleeper);
  const double latency = median_ns(1, [&] { wake(), await_sleeper(); }, let_it_halt, [] {});
  round = -2;
  wake();
  return {call, latency};
}

/// In cycles.
struct Steps {
  double library_call, system_call, context_switch, interrupt, wakeup, create;
};

// The mesh takes next to no time, so that the home's hit time alone stands for the ping-pong.
void write_configuration(const char* path, double cycle, const Steps& steps) {
  constexpr double ping_pong_beside_the_home = 8;
  const double one_way = ping_pong_ns() / cycle;
  const double atomic = atomic_ns() / cycle;  // It is part of the library call's time.
  const RemoteWake wake = remote_wake();
  const double wakeup = wake.call_ns / cycle - steps.system_call;
  // If the wake-up is quicker than its steps, this is negative, and they overlap by that much.
  const double idle_exit =
      (wake.latency_ns - wake.call_ns) / cycle - steps.interrupt - steps.context_switch;
  const auto whole = [](double cycles, long least = 0, long most = 1'000'000) {
    return std::clamp(std::lround(cycles), least, most);
  };
  fmt::output_file(path).print(
      R"(// Two cores of one machine, as host_costs measured them.
{{
  "clock_mhz": {},
  "mesh": {{ "width": 2, "height": 1 }},
  "noc": {{ "clock_mhz": 100000, "flit_bits": 1024 }},
  "sync": {{ "backend": "native" }},
  "core": {{ "atomic_cycles": {}, "store_buffer_entries": 32 }},
  "cache": {{ "l2": {{ "hit_cycles": {}, "confirmation": "always" }} }},
  "os": {{
    "idle_exit_cycles": {},
    "costs": {{
      "library_call_cycles": {},
      "system_call_cycles": {},
      "switch_cycles": {},
      "interrupt_cycles": {},
      "wakeup_cycles": {},
      "create_cycles": {},
      "switch_overlap_cycles": {}
    }}
  }}
}}
)",
      whole(1000 / cycle, 1), whole(atomic, 1, 1000),
      whole(one_way - ping_pong_beside_the_home, 1, 1000), whole(idle_exit),
      whole(steps.library_call - atomic), whole(steps.system_call), whole(steps.context_switch),
      whole(steps.interrupt), whole(wakeup), whole(steps.create), whole(-idle_exit));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    fmt::print(stderr, "usage: {} [FILE]\n", argv[0]);
    return 2;
  }
  if (argc == 2) pin_to(1);  // A machine without it should fail now.
  pin_to(argc == 2 ? 0 : sched_getcpu());

  const double cycle = cycle_ns();
  fmt::print("One cycle takes {:.3f} ns\n", cycle);
  const auto print = [&](const char* name, double ns) {
    fmt::print("{:<20}{:>8.0f}\n", name, ns / cycle);
    return ns / cycle;
  };
  const double system_call = system_call_ns();
  const Steps steps{print("library_call_cycles", library_call_ns()),
                    print("system_call_cycles", system_call),
                    print("switch_cycles", yield_with_switch_ns() - system_call),
                    print("interrupt_cycles", trap_ns()),
                    print("wakeup_cycles", wakeup_ns(system_call)),
                    print("create_cycles", create_ns() - system_call)};
  if (argc == 2) write_configuration(argv[1], cycle, steps);
} catch (const std::exception& error) {
  std::fprintf(stderr, "host_costs: %s\n", error.what());
  return 1;
}
