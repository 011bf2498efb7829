// Mutexes, spin locks, reader-writer locks and pthread_once. The program's own lock is always
// really taken, so its type, its errors and its state after a fork are the C library's. In virtual
// time a thread only ever tries it, and waits in the scheduler's queue if that fails.

#include "traces/recorder/preload/locks.hpp"

#include <algorithm>

namespace subutai::recorder {
namespace {

/// The time limit of a locking call, as the program gave it.
struct Limit {
  clockid_t clock = CLOCK_REALTIME;
  const timespec* time = nullptr;
  bool only_try = false;

  bool is_valid() const { return Timeout::accepts(clock, time); }
  Timeout timeout() const {
    return only_try || !is_valid() ? Timeout::at_once() : Timeout::at(clock, time);
  }
};
constexpr Limit just_try{.only_try = true};

/// Repeats `attempt` until it answers something other than EBUSY. The caller must have the turn.
template <class Attempt>
int queue_for(Call& call, const Wait& wait, Attempt attempt) {
  for (;;) {
    const int result = attempt();
    if (result != EBUSY) return result;
    const bool only_try = wait.timeout.real_end == 0;
    if (wait.timeout.span == 0) {
      call.charge_for_polling();
      return only_try ? EBUSY : ETIMEDOUT;
    }
    if (call.park(wait) == Wake::TimedOut) {
      call.record_wait();
      call.scheduler().wake_next(wait.object);  // Readers may have queued behind this writer.
      return ETIMEDOUT;
    }
  }
}

/// `really` makes the program's own call, and `attempt` tries the lock. Only the C library knows
/// what an invalid limit does: it may take a free lock all the same.
template <class Really, class Attempt>
int acquire(Call& call, Tag tag, const Limit& limit, Wait wait, Really really, Attempt attempt) {
  wait.timeout = limit.timeout();
  wait.repeatable = true;
  int result = 0;
  if (!call || call.scheduler().native() || !limit.is_valid()) {
    if (call && !limit.is_valid()) call.take_turn();
    call.unlock();
    result = really();
    if (!call && result != 0) return result;
    call.take_turn();
    if (result == ETIMEDOUT) call.scheduler().record(call.self(), Tag::Sleep, 0, wait.timeout.span);
  } else {
    call.take_turn();
    result = queue_for(call, wait, attempt);
  }
  if (result == 0) call.record(tag, wait.object);
  return result;
}

template <class Really>
int release(Call& call, Tag tag, const void* lock, Really really) {
  if (!call.lock()) return really();
  call.take_turn();
  const int result = really();
  if (result != 0) return result;
  call.record(tag, lock);
  call.scheduler().wake_next(lock);
  return 0;
}

int really_lock(pthread_mutex_t* mutex, const Limit& limit) {
  if (limit.only_try) return libc().pthread_mutex_trylock(mutex);
  if (limit.time == nullptr) return libc().pthread_mutex_lock(mutex);
  return libc().pthread_mutex_clocklock(mutex, limit.clock, limit.time);
}

int lock_mutex(Call& call, pthread_mutex_t* mutex, const Limit& limit) {
  const auto really = [&] { return really_lock(mutex, limit); };
  return acquire(call, Tag::Lock, limit, {.object = mutex}, really, [&] {
    if (!limit.only_try && refuses_relock(mutex, call.self().tid)) return EDEADLK;
    return libc().pthread_mutex_trylock(mutex);
  });
}

int lock_mutex(pthread_mutex_t* mutex, const Limit& limit) {
  if (left_to_libc(mutex)) return really_lock(mutex, limit);
  Call call;
  return lock_mutex(call, mutex, limit);
}

int lock_spin(pthread_spinlock_t* lock, const Limit& limit) {
  const auto attempt = [&] { return libc().pthread_spin_trylock(lock); };
  const auto really = [&] { return limit.only_try ? attempt() : libc().pthread_spin_lock(lock); };
  Call call;
  // Waiters try again at intervals, because nothing in a spin lock tells whether another process
  // shares it.
  const Wait wait{.object = const_cast<int*>(lock), .recheck = true};
  return acquire(call, Tag::Lock, limit, wait, really, attempt);
}

int lock_for_writing(pthread_rwlock_t* lock, const Limit& limit) {
  const auto really = [&] {
    if (limit.only_try) return libc().pthread_rwlock_trywrlock(lock);
    if (limit.time == nullptr) return libc().pthread_rwlock_wrlock(lock);
    return libc().pthread_rwlock_clockwrlock(lock, limit.clock, limit.time);
  };
  if (left_to_libc(lock)) return really();
  Call call;
  return acquire(call, Tag::WriteLock, limit, {.object = lock}, really, [&] {
    if (!limit.only_try && refuses_relock(lock, call.self().tid)) return EDEADLK;
    return libc().pthread_rwlock_trywrlock(lock);
  });
}

/// Swaps one of the thread's notes of read locks held. False if there is no such note.
bool replace_read_lock(Thread& self, const void* from, const void* to) {
  auto* note = std::ranges::find(self.read_locks, from);
  if (note != self.read_locks.end()) *note = to;
  return note != self.read_locks.end();
}

int lock_for_reading(pthread_rwlock_t* lock, const Limit& limit) {
  const auto really = [&] {
    if (limit.only_try) return libc().pthread_rwlock_tryrdlock(lock);
    if (limit.time == nullptr) return libc().pthread_rwlock_rdlock(lock);
    return libc().pthread_rwlock_clockrdlock(lock, limit.clock, limit.time);
  };
  if (left_to_libc(lock)) return really();

  // A reader queues behind a waiting writer, as it will in a replay, although glibc would let it
  // pass. It overtakes only if the program cannot go on otherwise, and that section is left out of
  // the trace.
  constexpr int overtook = -1;
  Call call;
  const Wait wait{.object = lock, .reader = true, .recheck = true};
  int result = acquire(call, Tag::ReadLock, limit, wait, really, [&] {
    Thread& self = call.self();
    if (!limit.only_try && refuses_relock(lock, self.tid)) return EDEADLK;
    if (replace_read_lock(self, lock, lock) || !call.scheduler().writer_is_ahead(self, lock)) {
      return libc().pthread_rwlock_tryrdlock(lock);
    }
    const bool must = self.wake == Wake::Recheck && call.scheduler().others_are_stuck(self);
    return must && libc().pthread_rwlock_tryrdlock(lock) == 0 ? overtook : EBUSY;
  });
  if (result == overtook) {
    call.record_wait();
    ++call.scheduler().log().header().unseen_calls;
    result = 0;
  }
  if (call && result == 0) replace_read_lock(call.self(), nullptr, lock);
  return result;
}

}  // namespace

int lock_mutex(Call& call, pthread_mutex_t* mutex) { return lock_mutex(call, mutex, {}); }

int unlock_mutex(Call& call, pthread_mutex_t* mutex) {
  return release(call, Tag::Unlock, mutex, [&] { return libc().pthread_mutex_unlock(mutex); });
}

SUBUTAI_INTERPOSE int pthread_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* kind) {
  return end_object(libc().pthread_mutex_init(mutex, kind), Tag::Forget, mutex);
}
SUBUTAI_INTERPOSE int pthread_mutex_destroy(pthread_mutex_t* mutex) {
  return end_object(libc().pthread_mutex_destroy(mutex), Tag::Destroy, mutex);
}
SUBUTAI_INTERPOSE int pthread_mutex_lock(pthread_mutex_t* mutex) { return lock_mutex(mutex, {}); }
SUBUTAI_INTERPOSE int pthread_mutex_trylock(pthread_mutex_t* mutex) {
  return lock_mutex(mutex, just_try);
}
SUBUTAI_INTERPOSE int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* time) {
  return lock_mutex(mutex, {CLOCK_REALTIME, time});
}
SUBUTAI_INTERPOSE int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                              const timespec* time) {
  return lock_mutex(mutex, {clock, time});
}
SUBUTAI_INTERPOSE int pthread_mutex_unlock(pthread_mutex_t* mutex) {
  if (left_to_libc(mutex)) return libc().pthread_mutex_unlock(mutex);
  Call call;
  return unlock_mutex(call, mutex);
}

SUBUTAI_INTERPOSE int pthread_spin_init(pthread_spinlock_t* lock, int shared) {
  return end_object(libc().pthread_spin_init(lock, shared), Tag::Forget, lock);
}
SUBUTAI_INTERPOSE int pthread_spin_destroy(pthread_spinlock_t* lock) {
  return end_object(libc().pthread_spin_destroy(lock), Tag::Destroy, lock);
}
SUBUTAI_INTERPOSE int pthread_spin_lock(pthread_spinlock_t* lock) { return lock_spin(lock, {}); }
SUBUTAI_INTERPOSE int pthread_spin_trylock(pthread_spinlock_t* lock) {
  return lock_spin(lock, just_try);
}
SUBUTAI_INTERPOSE int pthread_spin_unlock(pthread_spinlock_t* lock) {
  Call call;
  return release(call, Tag::Unlock, const_cast<int*>(lock),
                 [&] { return libc().pthread_spin_unlock(lock); });
}

SUBUTAI_INTERPOSE int pthread_rwlock_init(pthread_rwlock_t* lock,
                                          const pthread_rwlockattr_t* kind) {
  return end_object(libc().pthread_rwlock_init(lock, kind), Tag::Forget, lock);
}
SUBUTAI_INTERPOSE int pthread_rwlock_destroy(pthread_rwlock_t* lock) {
  return end_object(libc().pthread_rwlock_destroy(lock), Tag::Destroy, lock);
}
SUBUTAI_INTERPOSE int pthread_rwlock_rdlock(pthread_rwlock_t* lock) {
  return lock_for_reading(lock, {});
}
SUBUTAI_INTERPOSE int pthread_rwlock_tryrdlock(pthread_rwlock_t* lock) {
  return lock_for_reading(lock, just_try);
}
SUBUTAI_INTERPOSE int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* time) {
  return lock_for_reading(lock, {CLOCK_REALTIME, time});
}
SUBUTAI_INTERPOSE int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock,
                                                 const timespec* time) {
  return lock_for_reading(lock, {clock, time});
}
SUBUTAI_INTERPOSE int pthread_rwlock_wrlock(pthread_rwlock_t* lock) {
  return lock_for_writing(lock, {});
}
SUBUTAI_INTERPOSE int pthread_rwlock_trywrlock(pthread_rwlock_t* lock) {
  return lock_for_writing(lock, just_try);
}
SUBUTAI_INTERPOSE int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* time) {
  return lock_for_writing(lock, {CLOCK_REALTIME, time});
}
SUBUTAI_INTERPOSE int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock,
                                                 const timespec* time) {
  return lock_for_writing(lock, {clock, time});
}
SUBUTAI_INTERPOSE int pthread_rwlock_unlock(pthread_rwlock_t* lock) {
  const auto really = [&] { return libc().pthread_rwlock_unlock(lock); };
  if (left_to_libc(lock)) return really();
  Call call;
  if (call) replace_read_lock(call.self(), lock, nullptr);
  return release(call, Tag::RwUnlock, lock, really);
}

SUBUTAI_INTERPOSE int pthread_once(pthread_once_t* once, void (*routine)()) {
  if (is_done(once)) return 0;
  bool recorded = false;
  if (Call call; call) {
    const pthread_once_t running = running_once_value();
    call.take_turn();
    // Waiters check the flag again at intervals, because a thread whose routine throws never comes
    // back here to wake them.
    queue_for(call, {.object = once, .recheck = true},
              [&] { return __atomic_load_n(once, __ATOMIC_ACQUIRE) == running ? EBUSY : 0; });
    call.record(Tag::OnceEnter, once);
    recorded = true;
  }
  const int result = libc().pthread_once(once, routine);
  if (recorded) {
    Call call;
    release(call, Tag::OnceLeave, once, [] { return 0; });
  }
  return result;
}

}  // namespace subutai::recorder
