/* Checks what POSIX and C11 promise of their synchronization calls. */

#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <threads.h>

#include "sync_checks.h"

static const struct timespec invalid_time = {0, 1000000000};
static struct timespec deadline;

/* `call` must wait on `clock` until `deadline`, and then give `wanted`. */
#define EXPECT_TIMEOUT(clock, call, wanted) \
  (deadline = after_us(clock, 50), EXPECT(call, wanted), EXPECT(has_passed(clock, deadline), 1))

static void* try_mutex(void* mutex) {
  const long result = pthread_mutex_trylock(mutex);
  if (result == 0) pthread_mutex_unlock(mutex);
  return (void*)result;
}

static void* unlock_mutex(void* mutex) { return (void*)(long)pthread_mutex_unlock(mutex); }
static void* lock_mutex(void* mutex) { return (void*)(long)pthread_mutex_lock(mutex); }

static void recursive_mutex(void) {
  static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  EXPECT(pthread_mutex_lock(&mutex), 0);
  EXPECT(pthread_mutex_trylock(&mutex), 0);
  EXPECT((long)finish(start(unlock_mutex, &mutex)), EPERM);
  EXPECT(pthread_mutex_unlock(&mutex), 0);
  EXPECT((long)finish(start(try_mutex, &mutex)), EBUSY);
  EXPECT(pthread_mutex_unlock(&mutex), 0);
  EXPECT(pthread_mutex_unlock(&mutex), EPERM);
  EXPECT((long)finish(start(try_mutex, &mutex)), 0);
}

static void error_checking_mutex(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutex_t mutex;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  EXPECT(pthread_mutex_init(&mutex, &attributes), 0);
  EXPECT(pthread_mutex_unlock(&mutex), EPERM);
  EXPECT(pthread_cond_wait(&condition, &mutex), EPERM);
  EXPECT(pthread_mutex_lock(&mutex), 0);
  EXPECT(pthread_mutex_lock(&mutex), EDEADLK);
  EXPECT(pthread_mutex_trylock(&mutex), EBUSY);
  EXPECT(pthread_mutex_destroy(&mutex), EBUSY);
  EXPECT(pthread_mutex_unlock(&mutex), 0);
  EXPECT(pthread_mutex_destroy(&mutex), 0);
}

static void* time_out_on_mutex(void* mutex) {
  EXPECT_TIMEOUT(CLOCK_REALTIME, pthread_mutex_timedlock(mutex, &deadline), ETIMEDOUT);
  EXPECT_TIMEOUT(CLOCK_MONOTONIC, pthread_mutex_clocklock(mutex, CLOCK_MONOTONIC, &deadline),
                 ETIMEDOUT);
  EXPECT(pthread_mutex_timedlock(mutex, &invalid_time), EINVAL);
  EXPECT(pthread_mutex_clocklock(mutex, CLOCK_THREAD_CPUTIME_ID, &deadline), EINVAL);
  return NULL;
}

static void* get_mutex_in_time(void* mutex) {
  const struct timespec far = after_us(CLOCK_REALTIME, 60000000);
  EXPECT(pthread_mutex_timedlock(mutex, &far), 0);
  return unlock_mutex(mutex);
}

static void timed_mutex(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  const struct timespec long_ago = {0, 0};
  EXPECT(pthread_mutex_timedlock(&mutex, &long_ago), 0);
  finish(start(time_out_on_mutex, &mutex));
  const pthread_t waiter = start(get_mutex_in_time, &mutex);
  usleep(100);
  pthread_mutex_unlock(&mutex);
  finish(waiter);
}

/* POSIX leaves this open, but glibc allows it and programs rely on it. */
static void unlock_by_another_thread(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  EXPECT((long)finish(start(unlock_mutex, &mutex)), 0);
  EXPECT(pthread_mutex_lock(&mutex), 0);
  EXPECT(pthread_mutex_unlock(&mutex), 0);
}

static void reused_memory(void) {
  static union {
    pthread_mutex_t mutex;
    pthread_rwlock_t rwlock;
    sem_t semaphore;
  } place;
  pthread_mutex_lock(&place.mutex);
  place.mutex = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  EXPECT(pthread_mutex_lock(&place.mutex), 0);
  EXPECT(pthread_mutex_lock(&place.mutex), EDEADLK);
  place.rwlock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
  EXPECT(pthread_rwlock_wrlock(&place.rwlock), 0);
  place.rwlock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
  EXPECT(pthread_rwlock_trywrlock(&place.rwlock), 0);
  for (int permits = 2; permits >= 0; --permits) {
    sem_init(&place.semaphore, 0, permits);
    EXPECT(sem_trywait(&place.semaphore), permits > 0 ? 0 : -1);
  }
}

static pthread_mutex_t* guard;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int ready;

static void* make_ready(void* unused) {
  pthread_mutex_lock(guard);
  ready = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(guard);
  return unused;
}

static void wait_until_ready(pthread_mutex_t* mutex) {
  guard = mutex;
  ready = 0;
  pthread_mutex_lock(guard);
  const pthread_t helper = start(make_ready, NULL);
  while (!ready) EXPECT(pthread_cond_wait(&changed, guard), 0);
  pthread_mutex_unlock(guard);
  finish(helper);
}

/* Only on a real kernel does the end of its owner release a robust mutex. */
static void special_mutexes(int has_robust_list) {
  static pthread_mutex_t first, second, special;
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  EXPECT(pthread_mutex_init(&special, &attributes), 0);
  wait_until_ready(&first);
  wait_until_ready(&special);
  wait_until_ready(&second);
  if (!has_robust_list) return;
  finish(start(lock_mutex, &special));
  EXPECT(pthread_mutex_lock(&special), EOWNERDEAD);
  EXPECT(pthread_mutex_consistent(&special), 0);
  EXPECT(pthread_mutex_unlock(&special), 0);
}

static int wait_without_signal(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  int result;
  do result = pthread_cond_timedwait(condition, mutex, &deadline);
  while (result == 0);
  return result;
}

static void timed_conditions(void) {
  pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_cond_t plain = PTHREAD_COND_INITIALIZER, monotonic;
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&monotonic, &attributes);
  pthread_mutex_lock(&mutex);
  EXPECT_TIMEOUT(CLOCK_REALTIME, wait_without_signal(&plain, &mutex), ETIMEDOUT);
  EXPECT_TIMEOUT(CLOCK_MONOTONIC, wait_without_signal(&monotonic, &mutex), ETIMEDOUT);
  EXPECT_TIMEOUT(CLOCK_MONOTONIC,
                 pthread_cond_clockwait(&plain, &mutex, CLOCK_MONOTONIC, &deadline), ETIMEDOUT);
  EXPECT(pthread_cond_timedwait(&plain, &mutex, &invalid_time), EINVAL);
  EXPECT(pthread_mutex_unlock(&mutex), 0);
  EXPECT(pthread_cond_destroy(&monotonic), 0);
}

enum { members = 6, rounds = 5 };
static pthread_barrier_t barrier;
static atomic_int arrivals, serial_threads;

static void* meet(void* unused) {
  for (int round = 1; round <= rounds; ++round) {
    ++arrivals;
    const int result = pthread_barrier_wait(&barrier);
    EXPECT(arrivals >= round * members, 1);
    if (result != PTHREAD_BARRIER_SERIAL_THREAD) continue;
    ++serial_threads;
    if (round == rounds) EXPECT(pthread_barrier_destroy(&barrier), 0);
  }
  return unused;
}

static void barriers(void) {
  EXPECT(pthread_barrier_init(&barrier, NULL, 0), EINVAL);
  EXPECT(pthread_barrier_init(&barrier, NULL, members), 0);
  pthread_t threads[members];
  for (int i = 0; i < members; ++i) threads[i] = start(meet, NULL);
  for (int i = 0; i < members; ++i) finish(threads[i]);
  EXPECT(serial_threads, rounds);
}

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static void* beside_reader(void* unused) {
  EXPECT(pthread_rwlock_trywrlock(&rwlock), EBUSY);
  EXPECT_TIMEOUT(CLOCK_REALTIME, pthread_rwlock_timedwrlock(&rwlock, &deadline), ETIMEDOUT);
  EXPECT(pthread_rwlock_tryrdlock(&rwlock), 0);
  EXPECT(pthread_rwlock_unlock(&rwlock), 0);
  return unused;
}

static void* beside_writer(void* unused) {
  EXPECT(pthread_rwlock_tryrdlock(&rwlock), EBUSY);
  EXPECT_TIMEOUT(CLOCK_MONOTONIC, pthread_rwlock_clockrdlock(&rwlock, CLOCK_MONOTONIC, &deadline),
                 ETIMEDOUT);
  return unused;
}

static void* write_once(void* unused) {
  EXPECT(pthread_rwlock_wrlock(&rwlock), 0);
  EXPECT(pthread_rwlock_unlock(&rwlock), 0);
  return unused;
}

static void rwlocks(void) {
  EXPECT(pthread_rwlock_rdlock(&rwlock), 0);
  finish(start(beside_reader, NULL));
  const pthread_t writer = start(write_once, NULL);
  usleep(100);
  EXPECT(pthread_rwlock_rdlock(&rwlock), 0);
  EXPECT(pthread_rwlock_unlock(&rwlock), 0);
  EXPECT(pthread_rwlock_unlock(&rwlock), 0);
  finish(writer);
  EXPECT(pthread_rwlock_wrlock(&rwlock), 0);
  EXPECT(pthread_rwlock_wrlock(&rwlock), EDEADLK);
  EXPECT(pthread_rwlock_rdlock(&rwlock), EDEADLK);
  finish(start(beside_writer, NULL));
  EXPECT(pthread_rwlock_unlock(&rwlock), 0);
}

static void spin_locks(void) {
  static pthread_spinlock_t neighbours[2];
  for (int i = 0; i < 2; ++i) pthread_spin_init(&neighbours[i], PTHREAD_PROCESS_PRIVATE);
  EXPECT(pthread_spin_lock(&neighbours[0]), 0);
  EXPECT(pthread_spin_trylock(&neighbours[1]), 0);
  EXPECT(pthread_spin_unlock(&neighbours[1]), 0);
  EXPECT(pthread_spin_trylock(&neighbours[0]), EBUSY);
  EXPECT(pthread_spin_unlock(&neighbours[0]), 0);
}

static sem_t semaphore;
static atomic_int wait_is_over, signals_handled;

static long error_of(int result) { return result == 0 ? 0 : result == -1 ? errno : -1; }
static void count_signal(int number) { signals_handled += number == SIGUSR1; }

static void* take_permit(void* unused) {
  const long error = error_of(sem_wait(&semaphore));
  wait_is_over = 1;
  return (void*)error;
}

static long signal_a_waiter(int flags) {
  const struct sigaction action = {.sa_handler = count_signal, .sa_flags = flags};
  sigaction(SIGUSR1, &action, NULL);
  wait_is_over = signals_handled = 0;
  const pthread_t waiter = start(take_permit, NULL);
  while (!wait_is_over && (flags != SA_RESTART || signals_handled < 3)) {
    usleep(100);
    pthread_kill(waiter, SIGUSR1);
  }
  if (flags == SA_RESTART) sem_post(&semaphore);
  return (long)finish(waiter);
}

static void semaphores(void) {
  int value;
  sem_init(&semaphore, 0, 0);
  EXPECT(signal_a_waiter(0), EINTR);
  EXPECT(signal_a_waiter(SA_RESTART), 0);
  EXPECT(error_of(sem_trywait(&semaphore)), EAGAIN);
  EXPECT_TIMEOUT(CLOCK_REALTIME, error_of(sem_timedwait(&semaphore, &deadline)), ETIMEDOUT);
  EXPECT_TIMEOUT(CLOCK_MONOTONIC, error_of(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &deadline)),
                 ETIMEDOUT);
  EXPECT(error_of(sem_timedwait(&semaphore, &invalid_time)), EINVAL);
  for (int i = 0; i < 3; ++i) sem_post(&semaphore);
  EXPECT(sem_trywait(&semaphore), 0);
  sem_getvalue(&semaphore, &value);
  EXPECT(value, 2);
  EXPECT(sem_destroy(&semaphore), 0);
  sem_init(&semaphore, 0, SEM_VALUE_MAX);
  EXPECT(error_of(sem_post(&semaphore)), EOVERFLOW);
}

static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static int clean_ups;

static void clean_up(void* mutex) { clean_ups += pthread_mutex_unlock(mutex) == 0; }

static void* wait_for_ever(void* unused) {
  pthread_mutex_lock(&checked);
  pthread_cleanup_push(clean_up, &checked);
  for (;;) pthread_cond_wait(&changed, &checked);
  pthread_cleanup_pop(0);
  return unused;
}

static void* outlast_cancellation(void* unused) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  wait_is_over = -1;
  EXPECT(sem_wait(&semaphore), 0);
  ++clean_ups;
  pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
  return take_permit(unused);
}

static void cancellation(void) {
  sem_init(&semaphore, 0, 0);
  for (int delay_us = 0; delay_us <= 200; delay_us += 200) {
    const pthread_t threads[] = {start(wait_for_ever, NULL), start(take_permit, NULL)};
    if (delay_us > 0) usleep(delay_us);
    for (int i = 0; i < 2; ++i) pthread_cancel(threads[i]);
    for (int i = 0; i < 2; ++i) EXPECT(finish(threads[i]) == PTHREAD_CANCELED, 1);
  }
  EXPECT(clean_ups, 2);

  const pthread_t thread = start(outlast_cancellation, NULL);
  while (wait_is_over != -1) usleep(100);
  pthread_cancel(thread);
  usleep(100);
  sem_post(&semaphore);
  EXPECT(finish(thread) == PTHREAD_CANCELED, 1);
  EXPECT(clean_ups, 3);
}

static void c11(void) {
  mtx_t mutex;
  cnd_t condition;
  mtx_init(&mutex, mtx_timed);
  cnd_init(&condition);
  EXPECT(mtx_lock(&mutex), thrd_success);
  EXPECT(mtx_trylock(&mutex), thrd_busy);
  EXPECT_TIMEOUT(CLOCK_REALTIME, cnd_timedwait(&condition, &mutex, &deadline), thrd_timedout);
  EXPECT(mtx_unlock(&mutex), thrd_success);
  cnd_destroy(&condition);
  mtx_destroy(&mutex);
}

#define RUN(check) (check, puts(#check), fflush(stdout))

int main(int argc, char** argv) {
  RUN(recursive_mutex());
  RUN(error_checking_mutex());
  RUN(timed_mutex());
  RUN(unlock_by_another_thread());
  RUN(reused_memory());
  RUN(special_mutexes(argc > 1));
  RUN(timed_conditions());
  RUN(barriers());
  RUN(rwlocks());
  RUN(spin_locks());
  RUN(semaphores());
  RUN(cancellation());
  RUN(c11());
  return 0;
}
