#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

/// Marks a function that stands in for the C library's. Nothing else is exported.
#define SUBUTAI_INTERPOSE extern "C" __attribute__((visibility("default")))

// clang-format off
#define SUBUTAI_LIBC_FUNCTIONS(X)                                                                 \
  X(pthread_create) X(pthread_join) X(pthread_clockjoin_np) X(pthread_tryjoin_np)                 \
  X(pthread_cancel) X(pthread_once)                                                               \
  X(pthread_mutex_init) X(pthread_mutex_destroy) X(pthread_mutex_lock) X(pthread_mutex_trylock)   \
  X(pthread_mutex_clocklock) X(pthread_mutex_unlock)                                              \
  X(pthread_spin_init) X(pthread_spin_destroy) X(pthread_spin_lock) X(pthread_spin_trylock)       \
  X(pthread_spin_unlock)                                                                          \
  X(pthread_rwlock_init) X(pthread_rwlock_destroy) X(pthread_rwlock_unlock)                       \
  X(pthread_rwlock_rdlock) X(pthread_rwlock_tryrdlock) X(pthread_rwlock_clockrdlock)              \
  X(pthread_rwlock_wrlock) X(pthread_rwlock_trywrlock) X(pthread_rwlock_clockwrlock)              \
  X(pthread_cond_init) X(pthread_cond_destroy) X(pthread_cond_wait) X(pthread_cond_clockwait)     \
  X(pthread_cond_signal) X(pthread_cond_broadcast)                                                \
  X(pthread_barrier_init) X(pthread_barrier_destroy) X(pthread_barrier_wait)                      \
  X(sem_init) X(sem_destroy) X(sem_wait) X(sem_trywait) X(sem_clockwait) X(sem_post)              \
  X(clock_nanosleep) X(sched_yield) X(syscall) X(dlopen) X(dlmopen)
// clang-format on

namespace subutai::recorder {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"
/// The C library's own versions of the functions that this library interposes.
struct Libc {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SUBUTAI_DECLARE(name) decltype(&::name) name;
  SUBUTAI_LIBC_FUNCTIONS(SUBUTAI_DECLARE)
#undef SUBUTAI_DECLARE
  std::size_t condition_flags_offset;
};
#pragma GCC diagnostic pop

/// Looks them up on first use: other libraries' constructors call in before ours has run.
const Libc& libc();

// glibc has no calls that read an object's attributes back, so these look inside.

/// Found at run time, since updates of glibc have moved them.
inline unsigned char flags_of(const pthread_cond_t* cond) {
  return static_cast<unsigned char>(cond->__size[libc().condition_flags_offset]);
}

/// True for robust mutexes too.
inline bool is_shared(const pthread_mutex_t* mutex) { return (mutex->__data.__kind & 128) != 0; }
inline bool is_shared(const pthread_rwlock_t* lock) { return lock->__data.__shared != 0; }
inline bool is_shared(const pthread_cond_t* cond) { return (flags_of(cond) & 1) != 0; }
inline bool is_shared(const sem_t* semaphore) { return semaphore->__size[8] != 0; }
inline bool is_shared(const pthread_barrier_t* barrier) { return barrier->__size[12] != 0; }

inline unsigned threads_of(const pthread_barrier_t* barrier) {
  unsigned threads = 0;
  __builtin_memcpy(&threads, &barrier->__size[8], sizeof threads);
  return threads;
}

inline clockid_t clock_of(const pthread_cond_t* cond) {
  return (flags_of(cond) & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

/// Whether locking again is an error that the C library reports.
inline bool refuses_relock(const pthread_mutex_t* mutex, pid_t thread) {
  return (mutex->__data.__kind & 3) == PTHREAD_MUTEX_ERRORCHECK && mutex->__data.__owner == thread;
}
inline bool refuses_relock(const pthread_rwlock_t* lock, pid_t thread) {
  return lock->__data.__cur_writer == thread;
}

/// What a once flag holds while a thread of this process runs its routine. The value changes with
/// each fork, so that a child can run a routine that the fork interrupted.
pthread_once_t running_once_value();

inline bool is_done(const pthread_once_t* once) {
  return (__atomic_load_n(once, __ATOMIC_ACQUIRE) & 2) != 0;
}

}  // namespace subutai::recorder
