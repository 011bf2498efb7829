#include "traces/recorder/preload/thread_monitor.hpp"

#include <algorithm>

namespace subutai::recorder {
namespace {

constexpr Nanoseconds progress_step = millisecond;

// A smaller gap in CPU time is not reported, since a thread uses some to exit after its last
// reading.
constexpr Nanoseconds slack_per_process = 5 * millisecond;
constexpr Nanoseconds slack_per_thread = 500 * microsecond;

}  // namespace

ThreadMonitor::Placement ThreadMonitor::Placement::of(pid_t tid) {
  Placement placement;
  libc().syscall(SYS_sched_getaffinity, tid, sizeof placement.cpus, placement.cpus.data());
  placement.policy = libc().syscall(SYS_sched_getscheduler, tid);
  return placement;
}

ThreadMonitor::ThreadMonitor(Scheduler& scheduler)
    : scheduler_(scheduler),
      usual_placement_(Placement::of(0)),
      explained_cpu_(read_clock(CLOCK_PROCESS_CPUTIME_ID) - read_clock(CLOCK_THREAD_CPUTIME_ID)) {}

void ThreadMonitor::follow(Thread& thread, Nanoseconds cpu) {
  if (log_progress(thread, cpu, progress_step)) check_placement(thread);
}

void ThreadMonitor::note_end(Thread& self) {
  check_placement(self);
  explained_cpu_ += read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void ThreadMonitor::note_exit() {
  Nanoseconds unexplained = read_clock(CLOCK_PROCESS_CPUTIME_ID) - explained_cpu_;
  for (Thread* thread = scheduler_.first_thread(); thread != nullptr; thread = thread->next) {
    if (thread->tid == 0) continue;
    const Nanoseconds cpu = read_clock(thread->cpu_clock);
    unexplained -= cpu;
    log_progress(*thread, cpu, -never);
    check_placement(*thread);
  }
  LogHeader& header = scheduler_.log().header();
  if (unexplained > slack_per_process + slack_per_thread * header.threads) {
    __atomic_add_fetch(&header.unseen_cpu_ns, unexplained, __ATOMIC_RELAXED);
  }
  header.complete = 1;
}

bool ThreadMonitor::log_progress(Thread& thread, Nanoseconds cpu, Nanoseconds least) {
  // `cpu` was read before `in_call`, so if the thread enters or leaves a call meanwhile, its time
  // can only be underestimated.
  const bool in_call = thread.in_call;
  const Nanoseconds used = in_call ? 0 : std::max<Nanoseconds>(cpu - thread.cpu_mark, 0);
  if (thread.unlogged + used < least) return false;
  scheduler_.record_progress(thread, in_call ? Tag::Compute : Tag::Progress, used);
  return true;
}

void ThreadMonitor::check_placement(Thread& thread) {
  if (thread.pinned || Placement::of(thread.tid) == usual_placement_) return;
  thread.pinned = true;
  scheduler_.log().append({Tag::Pinned, thread.number, 0, 0, 0});
}

}  // namespace subutai::recorder
