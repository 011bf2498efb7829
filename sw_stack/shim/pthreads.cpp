#include "sw_stack/shim/pthreads.hpp"

#include "sim/errors.hpp"
#include "sw_stack/shim/section_shapes.hpp"
#include "traces/walk.hpp"

namespace subutai::guest {
namespace {

std::vector<bool> conditions_with_several_mutexes(const traces::Trace& trace) {
  std::vector<bool> several(trace.objects.size());
  if (trace.waits.empty()) return several;
  std::vector<std::optional<ObjectIndex>> mutex_of(trace.objects.size());
  for (const traces::Program& program : trace.programs) {
    for (const traces::Event& event : program.events) {
      if (event.op() != traces::Op::CondWait) continue;
      const ObjectIndex mutex = trace.waits[event.value()].mutex;
      if (std::exchange(mutex_of[event.operand()], mutex).value_or(mutex) != mutex) {
        several[event.operand()] = true;
      }
    }
  }
  return several;
}

std::vector<bool> crowded_barriers(const traces::Trace& trace) {
  const auto threads_per_program = trace.threads_per_program();
  std::vector<bool> crowded(trace.objects.size());
  std::vector<std::uint32_t> users(trace.objects.size());
  std::vector<std::uint32_t> programs_counted(trace.objects.size());
  for (std::uint32_t program = 0; program < trace.programs.size(); ++program) {
    for (const traces::Event& event : trace.programs[program].events) {
      if (event.op() != traces::Op::BarrierWait) continue;
      const ObjectIndex barrier = event.operand();
      if (std::exchange(programs_counted[barrier], program + 1) > program) continue;
      users[barrier] += threads_per_program[program];
      crowded[barrier] = users[barrier] > trace.objects[barrier].count;
    }
  }
  return crowded;
}

std::unique_ptr<Primitive> make_primitive(Backend& backend, traces::ObjectKind kind,
                                          const ObjectSpec& spec, bool neocondition) {
  switch (kind) {
    case traces::ObjectKind::Mutex:
      return backend.make_mutex(spec);
    case traces::ObjectKind::Barrier:
      return backend.make_barrier(spec);
    case traces::ObjectKind::Condition:
      if (neocondition) return backend.make_neocondition(spec);
      return backend.make_condition(spec);
    case traces::ObjectKind::RwLock:
      return backend.make_rwlock(spec);
    case traces::ObjectKind::Semaphore:
      return backend.make_semaphore(spec);
    case traces::ObjectKind::Location:
      return backend.make_location(spec);
    case traces::ObjectKind::Variable:
    case traces::ObjectKind::Handle:
    case traces::ObjectKind::Mark:
      break;
  }
  return nullptr;
}

}  // namespace

Pthreads::Pthreads(const traces::Trace& trace, const NeoconditionPlan& plan, Backends& backends,
                   Histograms* histograms)
    : trace_(trace),
      observer_(backends.kernel().observer()),
      plan_(plan),
      histograms_(histograms),
      entries_(trace.objects.size()),
      turns_(trace.rotations.begin(), trace.rotations.end()),
      crowded_(crowded_barriers(trace)) {
  const std::vector<bool> several_mutexes = conditions_with_several_mutexes(trace);
  std::vector<SectionShape> shapes;  // They take a pass over the trace, so are found on demand.
  for (ObjectIndex object = 0; object < entries_.size(); ++object) {
    const auto& [name, kind, count] = trace.objects[object];
    std::string_view backend = backends.name_for(trace.objects[object]);
    // A mutex whose calls are left out must not cost a server core.
    if (kind == traces::ObjectKind::Mutex && plan.affects(object) &&
        backends.named(backend).delegates())
      backend = "futex";
    Backend& maker = backends.named(backend);
    if (maker.delegates() && shapes.empty()) shapes = find_section_shapes(trace);
    const SectionShape shape = maker.delegates() ? shapes[object] : SectionShape::Plain;
    const Rotation* rotation =
        kind == traces::ObjectKind::Location ? &trace.rotation(object) : nullptr;
    Entry& entry = entries_[object];
    entry.primitive = make_primitive(
        maker, kind, {name, count, several_mutexes[object], crowded_[object], shape, rotation},
        plan.affects(object));
    entry.delegating = dynamic_cast<DelegatingMutex*>(entry.primitive.get());
    if (entry.delegating == nullptr) entry.undelegated = shape;
  }
}

// A call is contended if its way was barred when it arrived, or if another thread took the mutex
// first.
bool Pthreads::end_wait(Thread& self, Entry& entry, const Arrival& arrival) {
  --entry.waiting;
  ++entry.stats.uses;
  entry.stats.wait_cycles += self.now() - arrival.time;
  if (!arrival.barred && entry.owners_so_far == arrival.owners_before) return false;

  ++entry.stats.contended_uses;
  entry.stats.longest_queue = std::max<std::uint64_t>(entry.stats.longest_queue, arrival.queue);
  if (observer_ != nullptr && entry.last_release != never && entry.last_release >= arrival.time &&
      entry.last_releaser != self.client->identity()) {
    observer_->woke(entry.last_releaser, entry.last_release, self.client->identity(),
                    self.now());
  }
  return true;
}

void Pthreads::timed_wait(Thread& self, Entry& entry, bool barred, const auto& call) {
  const Arrival arrival = arrive(self, entry, barred);
  call();
  end_wait(self, entry, arrival);
}

bool Pthreads::lock(Thread& self, ObjectIndex mutex) {
  if (plan_.affects(mutex)) return false;
  Entry& entry = entries_[mutex];
  const Arrival arrival = arrive(self, entry, entry.owner != nullptr);
  as<Mutex>(entry).lock(self);
  return enter_section(self, mutex, arrival);
}

bool Pthreads::enter_section(Thread& self, ObjectIndex mutex, const Arrival& arrival) {
  const bool contended = end_wait(self, entries_[mutex], arrival);
  if (contended && histograms_ != nullptr) histograms_->mutex_queue.add(self.now() - arrival.time);
  take(self, mutex, true);
  self.note_mutex_taken();
  return contended;
}

void Pthreads::unlock(Thread& self, ObjectIndex mutex) {
  if (plan_.affects(mutex)) return;
  Entry& entry = entries_[mutex];
  const Cycles begin = self.now();
  leave_section(self, entry);
  as<Mutex>(entry).unlock(self);
  entry.stats.release_cycles += self.now() - begin;
  self.note_mutex_released();
  self.scheduler().reconsider();
}

void Pthreads::barrier_init(Thread& self, ObjectIndex barrier) {
  as<Barrier>(entries_[barrier]).init(self);
}

void Pthreads::barrier_wait(Thread& self, ObjectIndex barrier) {
  Entry& entry = entries_[barrier];
  const std::uint32_t count = trace_.objects[barrier].count;
  const std::uint64_t round_end = (entry.arrivals / count + 1) * count;
  const bool last = ++entry.arrivals == round_end;
  if (last) note_release(self, entry);
  timed_wait(self, entry, !last, [&] { as<Barrier>(entry).wait(self); });
  // In a crowd, the back end may sort threads into other rounds than we did.
  check(crowded_[barrier] ? departures_due(barrier) > 0 : entry.arrivals >= round_end, barrier,
        "let a thread leave early");
  ++entry.departures;
}

void Pthreads::cond_wait(Thread& self, ObjectIndex condition, ObjectIndex mutex) {
  Entry& entry = entries_[condition];
  leave_section(self, entries_[mutex]);
  self.note_mutex_released();
  timed_wait(self, entry, true,
             [&] { as<Condition>(entry).wait(self, as<Mutex>(entries_[mutex])); });
  take(self, mutex, true);
  self.note_mutex_taken();
}

void Pthreads::neo_wait(Thread& self, ObjectIndex condition, Word sequence) {
  timed_wait(self, entries_[condition], true,
             [&] { neocondition(condition).wait(self, sequence); });
}

void Pthreads::cond_notify(Thread& self, ObjectIndex condition, bool everyone) {
  Entry& entry = entries_[condition];
  ++entry.stats.uses;
  note_release(self, entry);
  if (plan_.affects(condition)) return neocondition(condition).notify(self, everyone);
  if (everyone) return as<Condition>(entry).broadcast(self);
  as<Condition>(entry).signal(self);
}

void Pthreads::rw_lock(Thread& self, ObjectIndex rwlock, bool exclusive) {
  Entry& entry = entries_[rwlock];
  const bool contended = entry.owner != nullptr || (exclusive && entry.readers > 0);
  timed_wait(self, entry, contended, [&] { as<RwLock>(entry).lock(self, exclusive); });
  take(self, rwlock, exclusive);
}

void Pthreads::rw_unlock(Thread& self, ObjectIndex rwlock) {
  give_up(self, entries_[rwlock]);
  as<RwLock>(entries_[rwlock]).unlock(self);
}

void Pthreads::sem_wait(Thread& self, ObjectIndex semaphore) {
  Entry& entry = entries_[semaphore];
  const bool contended = departures_due(semaphore) <= entry.waiting;
  timed_wait(self, entry, contended, [&] { as<Semaphore>(entry).wait(self); });
  check(departures_due(semaphore) > 0, semaphore, "gave out a permit that it did not have");
  ++entry.departures;
}

void Pthreads::sem_post(Thread& self, ObjectIndex semaphore) {
  Entry& entry = entries_[semaphore];
  ++entry.stats.uses;
  ++entry.arrivals;
  note_release(self, entry);
  as<Semaphore>(entry).post(self);
}

void Pthreads::acquire(Thread& self, const traces::Handle& handle) {
  Entry& entry = entries_[handle.location];
  Turns& turns = turns_[trace_.objects[handle.location].count];
  timed_wait(self, entry, !turns.is_offered(handle.seat),
             [&] { as<Location>(entry).acquire(self, handle.seat); });
  check(turns.is_offered(handle.seat), handle.location, "was granted out of turn");
  turns.acquire(handle.seat);
  if (entry.readers++ == 0) entry.held_since = self.now();
}

void Pthreads::release(Thread& self, const traces::Handle& handle) {
  Entry& entry = entries_[handle.location];
  turns_[trace_.objects[handle.location].count].release(handle.seat);
  give_up(self, entry);
  as<Location>(entry).release(self);
}

void Pthreads::destroy(Thread& self, ObjectIndex object) {
  if (entries_[object].primitive) entries_[object].primitive->destroy(self);
}

std::int64_t Pthreads::departures_due(ObjectIndex object) const {
  const Entry& entry = entries_[object];
  const traces::Object& spec = trace_.objects[object];
  const std::uint64_t allowed = spec.kind == traces::ObjectKind::Barrier
                                    ? entry.arrivals - entry.arrivals % spec.count
                                    : entry.arrivals + spec.count;
  return static_cast<std::int64_t>(allowed - entry.departures);
}

void Pthreads::take(Thread& self, ObjectIndex lock, bool exclusive) {
  Entry& entry = entries_[lock];
  check(entry.owner == nullptr && (!exclusive || entry.readers == 0), lock, "has two owners");
  if (entry.readers == 0) entry.held_since = self.now();
  if (exclusive) {
    entry.owner = self.client;
    entry.misses_before = self.client->data_misses;
    ++entry.owners_so_far;
  } else {
    ++entry.readers;
  }
}

void Pthreads::give_up(Thread& self, Entry& entry) {
  if (std::exchange(entry.owner, nullptr) == nullptr) --entry.readers;
  if (entry.readers == 0) entry.stats.hold_cycles += self.now() - entry.held_since;
  note_release(self, entry);
}

void Pthreads::leave_section(Thread& self, Entry& mutex) {
  if (histograms_ != nullptr) histograms_->critical_sections.add(self.now() - mutex.held_since);
  mutex.stats.section_misses += self.client->data_misses - mutex.misses_before;
  give_up(self, mutex);
}

void Pthreads::note_release(Thread& self, Entry& entry) {
  entry.last_releaser = self.client->identity();
  entry.last_release = self.now();
}

void Pthreads::check(bool holds, ObjectIndex object, const char* broken_promise) const {
  if (holds) return;
  const traces::Object& spec = trace_.objects[object];
  throw Failure("internal error: {} '{}' on back end {} {}", kind_name(spec.kind), spec.name,
                entries_[object].primitive->home().backend, broken_promise);
}

}  // namespace subutai::guest
