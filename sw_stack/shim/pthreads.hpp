#pragma once

#include <vector>

#include "sw_stack/backends/registry.hpp"
#include "sw_stack/replay/neoconditions.hpp"

namespace subutai::guest {

using traces::ObjectIndex;

/// One application's pthread library. Each call goes to the object's back end. Around it, and at no
/// simulated cost, the shim keeps its own ledger of who holds what: for the statistics, for finding
/// deadlocks, and to stop the run if a back end ever breaks its primitive's promise.
class Pthreads {
 public:
  struct Entry {
    std::unique_ptr<Primitive> primitive;            ///< Null for a variable, a handle and a mark.
    DelegatingMutex* delegating = nullptr;           ///< The same, if it is one.
    SectionShape undelegated = SectionShape::Plain;  ///< Why it is none, if it was meant to be.
    ObjectStats stats;
    const Thread* owner = nullptr;  ///< Of a mutex, or the writer of a reader-writer lock.
    std::uint64_t owners_so_far = 0;
    std::uint32_t readers = 0;
    std::uint32_t waiting = 0;
    Cycles held_since = 0;
    std::uint64_t misses_before = 0;
    std::uint64_t arrivals = 0;    ///< At a barrier; or a semaphore's posts.
    std::uint64_t departures = 0;  ///< From a barrier; or a semaphore's finished waits.
    ThreadId last_releaser{};
    Cycles last_release = never;
  };

  Pthreads(const traces::Trace& trace, const NeoconditionPlan& plan, Backends& backends,
           Histograms* histograms);

  /// Returns whether the thread had to wait for another owner.
  bool lock(Thread& self, ObjectIndex mutex);
  void unlock(Thread& self, ObjectIndex mutex);
  /// Whether the mutex's sections must go through delegate(), in place of lock() and unlock().
  bool delegates(ObjectIndex mutex) const { return entries_[mutex].delegating != nullptr; }
  /// Calls body(executor, contended) under the mutex, on the thread that the back end chooses.
  void delegate(Thread& self, ObjectIndex mutex, const auto& body);
  void barrier_init(Thread& self, ObjectIndex barrier);
  void barrier_wait(Thread& self, ObjectIndex barrier);
  void cond_wait(Thread& self, ObjectIndex condition, ObjectIndex mutex);
  void cond_notify(Thread& self, ObjectIndex condition, bool everyone);
  Neocondition& neocondition(ObjectIndex condition) const {
    return as<Neocondition>(entries_[condition]);
  }
  void neo_wait(Thread& self, ObjectIndex condition, Word sequence);
  void rw_lock(Thread& self, ObjectIndex rwlock, bool exclusive);
  void rw_unlock(Thread& self, ObjectIndex rwlock);
  void sem_wait(Thread& self, ObjectIndex semaphore);
  void sem_post(Thread& self, ObjectIndex semaphore);
  void acquire(Thread& self, const traces::Handle& handle);
  void release(Thread& self, const traces::Handle& handle);
  void destroy(Thread& self, ObjectIndex object);

  const Entry& entry(ObjectIndex object) const { return entries_[object]; }
  /// How many waits at this barrier or semaphore could return now.
  std::int64_t departures_due(ObjectIndex object) const;
  const Turns& turns(ObjectIndex location) const {
    return turns_[trace_.objects[location].count];
  }

 private:
  template <class Kind>
  static Kind& as(const Entry& entry) {
    return static_cast<Kind&>(*entry.primitive);
  }
  struct Arrival {
    Cycles time = 0;
    std::uint64_t owners_before = 0;
    std::uint32_t queue = 0;
    bool barred = false;
  };

  static Arrival arrive(Thread& self, Entry& entry, bool barred) {
    return {self.now(), entry.owners_so_far, ++entry.waiting, barred};
  }
  bool end_wait(Thread& self, Entry& entry, const Arrival& arrival);
  void timed_wait(Thread& self, Entry& entry, bool barred, const auto& call);
  bool enter_section(Thread& self, ObjectIndex mutex, const Arrival& arrival);
  void take(Thread& self, ObjectIndex lock, bool exclusive);
  static void give_up(Thread& self, Entry& entry);
  void leave_section(Thread& self, Entry& mutex);
  static void note_release(Thread& self, Entry& entry);
  void check(bool holds, ObjectIndex object, const char* broken_promise) const;

  const traces::Trace& trace_;
  Observer* observer_;
  const NeoconditionPlan& plan_;
  Histograms* histograms_;
  std::vector<Entry> entries_;
  std::vector<Turns> turns_;
  std::vector<bool> crowded_;  // Barriers that more threads use than they hold.
};

void Pthreads::delegate(Thread& self, ObjectIndex mutex, const auto& body) {
  Entry& entry = entries_[mutex];
  const Arrival arrival = arrive(self, entry, entry.owner != nullptr);
  Thread* const client = self.client;
  Cycles section_end = 0;
  const auto on = [&](Thread& executor) {
    Thread* const before = std::exchange(executor.client, client);
    body(executor, enter_section(executor, mutex, arrival));
    leave_section(executor, entry);
    executor.note_mutex_released();
    executor.client = before;
    section_end = executor.now();
  };
  struct Call final : Section {
    explicit Call(decltype(on)& action) : action_(action) {}
    void run(Thread& executor) override { action_(executor); }

   private:
    decltype(on)& action_;
  } call(on);
  entry.delegating->run(self, call);
  entry.stats.release_cycles += self.now() - section_end;
  self.scheduler().reconsider();
}

}  // namespace subutai::guest
