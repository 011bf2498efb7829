#include "traces/recorder/preload/scheduler.hpp"

#include <algorithm>
#include <new>
#include <tuple>
#include <utility>

namespace subutai::recorder {
namespace {

using State = Thread::State;

// At one instant the running thread goes first, then threads leaving a queue, then newcomers.
constexpr std::uint64_t running_ticket = 0;
constexpr std::uint64_t newcomer_tickets = std::uint64_t{1} << 62;

constexpr Nanoseconds recheck_interval = 20 * millisecond;

}  // namespace

void Scheduler::unlock() {
  dispatch();
  const Sleepers sleepers = std::exchange(sleepers_, {});
  lock_.unlock([&] {
    for (std::size_t i = 0; i < sleepers.size; ++i) futex_wake(*sleepers.words[i]);
  });
}

Thread* Scheduler::allocate() {
  if (spare_threads_ == nullptr) {
    constexpr std::size_t batch = 64;
    auto* threads = static_cast<Thread*>(map_memory(batch * sizeof(Thread)));
    if (threads == nullptr) return nullptr;
    for (std::size_t i = 0; i < batch; ++i) recycle(*new (&threads[i]) Thread);
  }
  return new (std::exchange(spare_threads_, spare_threads_->next)) Thread;
}

void Scheduler::recycle(Thread& thread) { thread.next = std::exchange(spare_threads_, &thread); }

void Scheduler::add(Thread& thread) {
  thread.number = log_.header().threads++;
  thread.next = std::exchange(threads_, &thread);
  thread.clock = now_;
  make_ready(thread, newcomer_tickets + ++tickets_);
}

void Scheduler::remove(Thread& thread) {
  Thread** link = &threads_;
  while (*link != &thread) link = &(*link)->next;
  *link = thread.next;
  recycle(thread);
}

Thread* Scheduler::find(pthread_t handle) const {
  Thread* thread = threads_;
  while (thread != nullptr && thread->handle != handle) thread = thread->next;
  return thread;
}

Thread* Scheduler::earliest() const {
  Thread* best = threads_;
  for (Thread* thread = threads_; thread != nullptr; thread = thread->next) {
    if (std::tie(thread->due, thread->ticket) < std::tie(best->due, best->ticket)) best = thread;
  }
  return best != nullptr && best->due != never ? best : nullptr;
}

void Scheduler::advance(Thread& self, Nanoseconds compute) {
  mark_back(self, compute);
  if (self.absence > 0) {
    self.clock += self.absence;
    record(self, Tag::Sleep, 0, std::exchange(self.absence, 0));
  }
  self.clock += compute;
  self.unlogged += compute;
  self.place = 0;
  self.wait = {};
  self.barrier_threads = 0;
  self.wake = Wake::Released;
}

void Scheduler::take_turn(Thread& self, Nanoseconds compute) {
  advance(self, compute);
  make_ready(self, newcomer_tickets + ++tickets_);
  if (runs_freely() || earliest() == &self) {
    self.has_turn = 1;  // It is awake already.
    grant(self);
  }
  await_turn(self);
}

void Scheduler::make_ready(Thread& thread, std::uint64_t ticket) {
  thread.state = State::Ready;
  thread.due = thread.clock;
  thread.ticket = ticket;
  thread.has_turn = 0;
}

void Scheduler::await_turn(Thread& self) {
  while (self.has_turn == 0) sleep_unlocked(self, never);
}

int Scheduler::sleep_unlocked(Thread& self, Nanoseconds until) {
  self.asleep = true;
  unlock();
  const int error = futex_wait(self.has_turn, 0, until);
  lock();
  self.asleep = false;
  return error;
}

bool Scheduler::has_timed_out(const Thread& thread) const {
  return thread.state == State::Parked && thread.due != never &&
         read_clock(CLOCK_MONOTONIC) >= thread.wait.timeout.real_end;
}

void Scheduler::dispatch() {
  if (runs_freely()) {
    for (Thread* thread = threads_; thread != nullptr; thread = thread->next) offer_turn(*thread);
    return;
  }
  for (Thread* thread = earliest(); thread != nullptr && !offer_turn(*thread);) thread = earliest();
}

bool Scheduler::offer_turn(Thread& thread) {
  if (has_timed_out(thread)) {
    thread.clock = thread.due;
    wake(thread, Wake::TimedOut);
  }
  if (thread.state != State::Ready) return true;
  if (const unsigned threads = std::exchange(thread.barrier_threads, 0); threads != 0) {
    const void* barrier = thread.wait.object;
    now_ = std::max(now_, thread.clock);
    record(thread, Tag::BarrierArrive, reinterpret_cast<std::uintptr_t>(barrier), threads);
    if (count_waiters(barrier) + 1 < threads) {
      thread.state = State::Parked;
      thread.due = never;
      thread.place = ++tickets_;
      return false;
    }
    wake_all(barrier);
    thread.wake = Wake::LastToArrive;
  }
  grant(thread);
  return true;
}

Wake Scheduler::wait_at_barrier(Thread& self, const void* barrier, unsigned threads) {
  self.wait.object = barrier;
  self.barrier_threads = threads;
  make_ready(self, newcomer_tickets + ++tickets_);
  if (runs_freely()) offer_turn(self);
  await_turn(self);
  return self.wake;
}

void Scheduler::grant(Thread& thread) {
  now_ = std::max(now_, thread.clock);
  thread.state = State::Running;
  thread.ticket = running_ticket;
  if (thread.has_turn.exchange(1) == 1) return;
  if (sleepers_.size < sleepers_.words.size()) {
    sleepers_.words[sleepers_.size++] = &thread.has_turn;
  } else {
    futex_wake(thread.has_turn);
  }
}

Wake Scheduler::park(Thread& self, const Wait& wait) {
  if (wait.cancellable && std::exchange(self.cancel_requested, false)) return Wake::Cancelled;
  if (self.place == 0) {
    self.place = ++tickets_;
    self.wait_began = self.clock;
  }
  self.wait = wait;
  self.state = State::Parked;
  self.due = wait.timeout.span == never ? never : self.wait_began + wait.timeout.span;
  self.ticket = newcomer_tickets + self.place;
  self.has_turn = 0;

  Nanoseconds real_end = wait.timeout.real_end;
  const bool rechecks = wait.recheck || (wait.repeatable && expects_unseen_calls_);
  const Nanoseconds recheck = rechecks ? Timeout::after(recheck_interval).real_end : never;
  while (self.state == State::Parked) {
    const int error = sleep_unlocked(self, std::min(real_end, recheck));
    if (self.state != State::Parked) break;
    if (error == EINTR && wait.interruptible) {
      wake(self, Wake::Interrupted);
    } else if (error == ETIMEDOUT && recheck < real_end) {
      wake(self, Wake::Recheck);
    } else if (error == ETIMEDOUT) {
      real_end = never;  // dispatch() ends the wait when virtual time has caught up.
    }
  }
  await_turn(self);
  return self.wake;
}

void Scheduler::wake(Thread& thread, Wake reason) {
  thread.wake = reason;
  if (!native_ || reason != Wake::TimedOut) thread.clock = std::max(thread.clock, now_);
  make_ready(thread, thread.place);
}

Thread* Scheduler::first_waiter(const void* object, State state) const {
  Thread* first = nullptr;
  for (Thread* thread = threads_; thread != nullptr; thread = thread->next) {
    if (thread->state != state || thread->wait.object != object) continue;
    if (first == nullptr || thread->place < first->place) first = thread;
  }
  return first;
}

unsigned Scheduler::count_waiters(const void* object) const {
  unsigned count = 0;
  for (const Thread* thread = threads_; thread != nullptr; thread = thread->next) {
    if (thread->state == State::Parked && thread->wait.object == object) ++count;
  }
  return count;
}

void Scheduler::wake_next(const void* object) {
  Thread* thread = first_waiter(object);
  if (thread != nullptr && !thread->wait.reader) return wake(*thread, Wake::Released);
  for (; thread != nullptr && thread->wait.reader; thread = first_waiter(object)) {
    wake(*thread, Wake::Released);
  }
}

void Scheduler::wake_all(const void* object) {
  for (Thread* thread = threads_; thread != nullptr; thread = thread->next) {
    if (thread->state == State::Parked && thread->wait.object == object) {
      wake(*thread, Wake::Released);
    }
  }
}

bool Scheduler::writer_is_ahead(const Thread& reader, const void* lock) const {
  for (const Thread* thread = threads_; thread != nullptr; thread = thread->next) {
    if (thread->state == State::Parked && thread->wait.object == lock && !thread->wait.reader &&
        (reader.place == 0 || thread->place < reader.place)) {
      return true;
    }
  }
  return false;
}

bool Scheduler::others_are_stuck(const Thread& self) const {
  for (const Thread* thread = threads_; thread != nullptr; thread = thread->next) {
    const bool rechecks = thread->state == State::Ready && thread->wake == Wake::Recheck;
    const bool sleeps = thread->state == State::Parked && thread->wait.object == nullptr;
    const bool waits = thread->state == State::Parked || thread->state == State::Away;
    // A sleeping thread counts as stuck only after a second. It may hold the lock and release it
    // soon, but one that sleeps for ever must not stop the program.
    if (thread != &self && !rechecks && (!waits || (sleeps && now_ - self.wait_began < second))) {
      return false;
    }
  }
  return true;
}

void Scheduler::expect_unseen_calls() {
  if (std::exchange(expects_unseen_calls_, true)) return;
  for (Thread* thread = threads_; thread != nullptr; thread = thread->next) {
    if (thread->state == State::Parked && thread->wait.repeatable) wake(*thread, Wake::Recheck);
  }
}

void Scheduler::mark_away(Thread& thread) {
  thread.state = State::Away;
  thread.due = never;
  thread.place = ++tickets_;
}

void Scheduler::mark_back(Thread& thread, Nanoseconds used) const {
  if (!native_) thread.absence = std::max(thread.absence, now_ - thread.clock - used);
  thread.state = State::Running;
  thread.due = thread.clock + thread.absence + used;
  thread.ticket = running_ticket;
}

std::uint64_t Scheduler::record(Thread& thread, Tag tag, std::uint64_t object,
                                std::uint64_t value) {
  thread.fruitless_calls = 0;
  return append(thread, {tag, thread.number, 0, object, value}, 0);
}

void Scheduler::record_progress(Thread& thread, Tag tag, Nanoseconds used) {
  append(thread, {tag, thread.number, 0, 0, 0}, used);
}

void Scheduler::record_instructions(Thread& self, std::uint64_t instructions, Nanoseconds used) {
  append(self, {Tag::Instructions, self.number, 0, static_cast<std::uint64_t>(used), instructions},
         used);
}

std::uint64_t Scheduler::append(Thread& thread, Entry entry, Nanoseconds used) {
  const Nanoseconds compute = std::max<Nanoseconds>(thread.unlogged + used, 0);
  thread.unlogged -= compute;
  entry.compute_ns = static_cast<std::uint64_t>(compute);
  const std::uint64_t position = log_.append(entry);
  if (LogHeader& header = log_.header(); header.error == 0) {
    header.cpu_ns += entry.compute_ns;
    header.end_ns = std::max(header.end_ns, static_cast<std::uint64_t>(thread.clock + used));
  }
  return position;
}

}  // namespace subutai::recorder
