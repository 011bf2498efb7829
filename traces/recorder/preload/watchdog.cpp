#include "traces/recorder/preload/watchdog.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "traces/recorder/preload/call.hpp"

namespace subutai::recorder {
namespace {

// The watchdog checks seldom, to cost little, until it finds a thread that holds the others up.
constexpr Nanoseconds slow_check_interval = 10 * millisecond;
constexpr Nanoseconds quick_check_interval = 200 * microsecond;
constexpr unsigned quick_checks = 100;

/// A thread in a call, or one that the kernel tells nothing about, is given this long.
constexpr Nanoseconds grace_period = 100 * millisecond;
/// More than the recorder subtracts from a thread's CPU time, so that its clock is never
/// overestimated.
constexpr Nanoseconds clock_margin = 20 * microsecond;

}  // namespace

void Watchdog::start() {
  if (running_.exchange(1) == 1) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  pthread_attr_setsigmask_np(&attributes, &all);
  const auto routine = [](void* self) -> void* {
    static_cast<Watchdog*>(self)->run();
    return nullptr;
  };
  if (libc().pthread_create(&handle_, &attributes, routine, this) != 0) running_ = 0;
  pthread_attr_destroy(&attributes);
  tell_scheduler();
}

void Watchdog::stop() {
  if (running_.exchange(0) == 0) return;
  tell_scheduler();
  futex_wake(running_);
  libc().pthread_join(handle_, nullptr);
}

void Watchdog::tell_scheduler() {
  scheduler_.lock();
  scheduler_.set_watched(running_ == 1);
  scheduler_.unlock();
}

void Watchdog::run() {
  Session::current()->exclude_calling_thread();
  pthread_setname_np(pthread_self(), "subutai-record");
  // The watchdog gets a table of descriptors of its own. Otherwise it could take a number that the
  // program counts on, or close one that the program has opened again.
  libc().syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE);
  Nanoseconds cpu = 0;
  while (running_ == 1) {
    const Nanoseconds interval = quick_looks_left_ > 0 ? quick_check_interval : slow_check_interval;
    if (quick_looks_left_ > 0) --quick_looks_left_;
    futex_wait(running_, 1, Timeout::after(interval).real_end);
    scheduler_.lock();
    check_threads();
    const Nanoseconds before = std::exchange(cpu, read_clock(CLOCK_THREAD_CPUTIME_ID));
    monitor_.note_overhead(cpu - before);
    scheduler_.unlock();
  }
}

void Watchdog::check_threads() {
  const Nanoseconds real_now = read_clock(CLOCK_MONOTONIC);
  unsigned threads = 0;
  for (Thread* thread = scheduler_.first_thread(); thread != nullptr; thread = thread->next) {
    follow_clock(*thread, real_now);
    ++threads;
  }
  if (threads == 0) return;

  // Asking the kernel is slow, so only the threads that hold others up are examined, and one more
  // for the warning about blocked threads.
  for (Thread* thread = scheduler_.earliest();
       thread != nullptr && set_aside_if_blocked(*thread, real_now);
       thread = scheduler_.earliest()) {
    if (someone_waits()) quick_looks_left_ = quick_checks;
  }
  Thread* other = scheduler_.first_thread();
  for (unsigned skip = looks_++ % threads; skip > 0; --skip) other = other->next;
  set_aside_if_blocked(*other, real_now);
}

bool Watchdog::someone_waits() const {
  for (const Thread* thread = scheduler_.first_thread(); thread != nullptr; thread = thread->next) {
    if (thread->state == Thread::State::Ready) return true;
  }
  return false;
}

void Watchdog::follow_clock(Thread& thread, Nanoseconds real_now) {
  const bool away = thread.state == Thread::State::Away;
  if (thread.tid == 0) return;
  if (thread.state != Thread::State::Running && !away) return monitor_.follow(thread, 0);
  // The clock is read first, so if the thread leaves a call meanwhile, its time is underestimated,
  // which is safe.
  const Nanoseconds cpu = read_clock(thread.cpu_clock);
  const bool in_call = thread.in_call;
  const Nanoseconds used = std::max<Nanoseconds>(cpu - thread.cpu_mark - clock_margin, 0);
  if (cpu == thread.cpu_seen) return;
  thread.cpu_seen = cpu;
  thread.cpu_seen_at = real_now;
  monitor_.follow(thread, cpu);
  // A thread in a call is left alone for a while. One that stays longer is in a signal handler.
  if (in_call && used < grace_period) return;

  look_for_spin(thread, used);
  const bool was_in_the_way = !away && thread.due == thread.clock && used >= cpu_budget_;
  if (away || used >= cpu_budget_) scheduler_.mark_back(thread, used);
  if (was_in_the_way && someone_waits()) cpu_budget_ /= 2;
}

void Watchdog::look_for_spin(Thread& thread, Nanoseconds used) {
  if (used > millisecond) thread.spin_detector.probe(thread.tid, thread.cpu_clock, thread.cpu_seen);
  const std::uintptr_t code = thread.spin_detector.take_finding();
  if (code == 0) return;
  scheduler_.log().locate(code);
  scheduler_.log().append({Tag::Spin, thread.number, 0, code, 0});
  cpu_budget_ = 0;
  quick_looks_left_ = 50 * quick_checks;
}

bool Watchdog::set_aside_if_blocked(Thread& thread, Nanoseconds real_now) {
  if (thread.state != Thread::State::Running || thread.tid == 0) return false;
  const Nanoseconds idle = real_now - thread.cpu_seen_at;
  const bool in_call = thread.in_call;
  if (idle == 0 || (in_call && idle < grace_period)) return false;

  // The file holds "running", or the number of a system call, or -1 during a page fault.
  std::array<char, 32> text{};
  read_task_file(thread.tid, "syscall", text.data(), text.size());
  const bool told = text[0] >= '0' && text[0] <= '9';
  if (text[0] == 'r' || (!told && idle < grace_period)) return false;
  if (thread.in_call != in_call) return false;  // It waits for our lock.

  scheduler_.mark_away(thread);
  const std::uint64_t call = told ? std::strtoull(text.data(), nullptr, 10) : unknown_system_call;
  if (!in_call) scheduler_.log().append({Tag::Blocked, thread.number, 0, call, 0});
  return true;
}

}  // namespace subutai::recorder
