#include "sw_stack/shim/pthreads.hpp"

namespace subutai::guest {

using For = Wait::For;

void Pthreads::wait_in(Thread& self, Wait wait, const auto& call) {
  ledger_.begin_wait(self, wait);
  call();
  ledger_.end_wait(self, wait);
}

bool Pthreads::lock(Thread& self, SyncObject& mutex) {
  if (mutex.elided) return false;
  Wait wait{.what = For::Mutex, .object = &mutex, .barred = mutex.owner != nullptr};
  ledger_.begin_wait(self, wait);
  mutex.as<Mutex>().lock(self);
  const bool contended = ledger_.enter_section(self, wait);
  self.note_mutex_taken();
  return contended;
}

void Pthreads::unlock(Thread& self, SyncObject& mutex) {
  if (mutex.elided) return;
  const Cycles begin = self.now();
  ledger_.leave_section(self, mutex);
  mutex.as<Mutex>().unlock(self);
  mutex.stats.release_cycles += self.now() - begin;
  self.note_mutex_released();
  self.scheduler().after_unlock();
}

bool Pthreads::barrier_wait(Thread& self, SyncObject& barrier) {
  const std::uint64_t round_end = Ledger::arrive_at_barrier(self, barrier);
  wait_in(self, {.what = For::Barrier, .object = &barrier, .barred = barrier.arrivals < round_end},
          [&] { barrier.as<Barrier>().wait(self); });
  Ledger::leave_barrier(barrier, round_end);
  return (barrier.departures - 1) % barrier.count == 0;
}

void Pthreads::cond_wait(Thread& self, SyncObject& condition, SyncObject& mutex) {
  ledger_.leave_section(self, mutex);
  self.note_mutex_released();
  wait_in(self, {.what = For::Signal, .object = &condition, .mutex = &mutex, .barred = true},
          [&] { condition.as<Condition>().wait(self, mutex.as<Mutex>()); });
  Ledger::take(self, mutex, true);
  self.note_mutex_taken();
}

void Pthreads::neo_wait(Thread& self, SyncObject& condition, Word sequence) {
  wait_in(self, {.what = For::Signal, .object = &condition, .barred = true},
          [&] { condition.as<Neocondition>().wait(self, sequence); });
}

void Pthreads::cond_notify(Thread& self, SyncObject& condition, bool everyone) {
  Ledger::signal(self, condition);
  if (condition.neocondition) return condition.as<Neocondition>().notify(self, everyone);
  if (everyone) return condition.as<Condition>().broadcast(self);
  condition.as<Condition>().signal(self);
}

void Pthreads::rw_lock(Thread& self, SyncObject& rwlock, bool exclusive) {
  Wait wait{.what = exclusive ? For::WriteLock : For::ReadLock, .object = &rwlock};
  wait.barred = ledger_.is_barred(wait);
  wait_in(self, wait, [&] { rwlock.as<RwLock>().lock(self, exclusive); });
  Ledger::take(self, rwlock, exclusive);
}

void Pthreads::rw_unlock(Thread& self, SyncObject& rwlock) {
  Ledger::give_up(self, rwlock);
  rwlock.as<RwLock>().unlock(self);
}

void Pthreads::sem_wait(Thread& self, SyncObject& semaphore) {
  const bool barred = semaphore.departures_due() <= semaphore.waiting;
  wait_in(self, {.what = For::Permit, .object = &semaphore, .barred = barred},
          [&] { semaphore.as<Semaphore>().wait(self); });
  Ledger::take_permit(semaphore);
}

void Pthreads::sem_post(Thread& self, SyncObject& semaphore) {
  Ledger::post(self, semaphore);
  semaphore.as<Semaphore>().post(self);
}

void Pthreads::acquire(Thread& self, SyncObject& location, Seat seat) {
  Wait wait{.what = For::Turn, .object = &location, .detail = seat};
  wait.barred = ledger_.is_barred(wait);
  wait_in(self, wait, [&] { location.as<Location>().acquire(self, seat); });
  Ledger::begin_turn(self, location, seat);
}

void Pthreads::release(Thread& self, SyncObject& location, Seat seat) {
  Ledger::end_turn(self, location, seat);
  location.as<Location>().release(self);
}

void Pthreads::join(Thread& self, ThreadId identity) {
  wait_in(self, {.what = For::Thread, .detail = static_cast<std::uint32_t>(identity)},
          [&] { kernel_.join(self, identity); });
}

}  // namespace subutai::guest
