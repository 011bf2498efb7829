#pragma once

#include <deque>
#include <span>

#include "sw_stack/kernel/device_driver.hpp"
#include "sw_stack/kernel/heap.hpp"
#include "sw_stack/kernel/machine.hpp"
#include "sw_stack/kernel/observer.hpp"
#include "sw_stack/kernel/scheduler.hpp"

namespace subutai::guest {

/// The kernels of all cores and what passes between them: creating, joining and waking threads.
/// Each of these is a packet, except under the `ideal` back end, where the whole system is free.
class Kernel {
 public:
  /// Without `costs` the kernel is free, and what it sends arrives at once.
  Kernel(const Machine& machine, const KernelParams& params, std::optional<Costs> costs,
         Observer* observer, std::function<void(std::uint32_t)> when_application_ends);

  /// Before the simulation starts. The thread is unborn until start() or create().
  Thread& add_thread(std::uint32_t application, std::optional<TileId> pinned_to,
                     std::function<void(Thread&)> body);
  void start(Thread& thread);
  /// Keeps all application threads off the core. Throws InputError if they need it.
  void dedicate(TileId core);
  /// A thread of the library's own on a dedicated core. It never ends.
  Thread& start_daemon(TileId core, Priority priority, std::function<void(Thread&)> body);
  DeviceDrivers& drivers() { return drivers_; }

  // System calls. `self` is the running thread.
  void create(Thread& self, Thread& child);
  void join(Thread& self, ThreadId identity);
  void sleep(Thread& self, Cycles cycles) const;
  void yield(Thread& self) const;
  void migrate(Thread& self, TileId target);

  /// Whether application threads may use that core.
  bool is_open(std::size_t core) const { return std::ranges::binary_search(open_cores_, core); }

  /// From inside a system call: wakes `sleeper` by an inter-processor interrupt.
  void wake(Thread& self, Thread& sleeper, const Costs& costs);

  // For the kernels.
  void handle_message(Scheduler& scheduler, const models::ReceivedMessage& received);
  void retire(Thread& self);
  void send_away(Scheduler& from, Thread& thread, Scheduler& to);
  void part_arrived(Thread& thread);
  Scheduler* find_idle_core();
  bool is_pinned(const Thread& thread) const {
    return relations_[index(thread.id())].pinned_to.has_value();
  }
  bool report_core(Scheduler& scheduler, bool busy) {
    return drivers_.core_changed(scheduler, busy);
  }

  Thread& thread(ThreadId id) { return threads_[index(id)]; }
  Thread& thread_known_as(ThreadId identity) { return *relations_[index(identity)].bearer; }
  /// From now on, whoever joins either thread waits for the other. Neither may be pinned.
  void exchange_identities(Thread& one, Thread& other);
  /// Without the daemons, whose ids come after.
  std::size_t thread_count() const { return relations_.size(); }
  std::size_t core_count() const { return schedulers_.size(); }
  SchedulerStats& stats() { return stats_; }
  const SchedulerStats& stats() const { return stats_; }
  /// Null unless they were asked for.
  Histograms* histograms(std::uint32_t application) {
    return keep_histograms_ ? &processes_[application].histograms : nullptr;
  }
  const Costs& costs() const { return costs_; }
  Cycles timeslot_cycles() const { return timeslot_cycles_; }
  /// What a thread loses to a timer that runs another thread for a moment.
  Cycles preemption_cycles() const {
    return costs_.interrupt_cycles + costs_.wakeup_cycles + costs_.switch_from_handler_cycles() +
           costs_.system_call_cycles + costs_.switch_cycles;
  }
  const Machine& machine() const { return machine_; }
  Heap& heap() { return heap_; }
  Observer* observer() const { return observer_; }

 private:
  enum class Notice : std::uint8_t { Start, Wake, Join, Arrive };
  struct Relations {
    std::optional<TileId> pinned_to;
    // These two go by identity, not by id.
    Thread* bearer = nullptr;
    Thread::WaitQueue joiners;
    std::uint32_t parts_missing = 0;  // While it moves.
  };

  struct Process {
    std::vector<std::uint32_t> live;  // By core.
    std::size_t unfinished = 0;
    Histograms histograms{};
  };

  void place(Thread& thread);
  void notify(Scheduler& from, Notice notice, Thread& subject, ThreadId joiner = {});
  void act_on(Scheduler& here, Notice notice, Thread& subject, ThreadId joiner);

  const Machine& machine_;
  bool free_;
  Costs costs_;
  Cycles timeslot_cycles_;
  Observer* observer_;
  std::function<void(std::uint32_t)> when_application_ends_;
  DeviceDrivers drivers_;
  bool keep_histograms_;
  SchedulerStats stats_;
  Heap heap_;
  std::deque<Scheduler> schedulers_;
  std::deque<Thread> threads_;
  std::deque<Relations> relations_;
  std::vector<std::size_t> open_cores_;  // Those not dedicated.
  std::deque<Process> processes_;        // By application.
  std::vector<std::uint32_t> live_;      // By core.
};

}  // namespace subutai::guest
