/* Small programs whose traces can be told from their source. The argument names one. */

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sw_stack/program/subutai_roi.h"

enum { team = 3, jobs = 30, rounds = 4 };

pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
pthread_barrier_t round_done;
static atomic_int flag;

static void work(int steps) {
  for (volatile int step = 0; step < steps; ++step) continue;
}

static void run_team(void* (*body)(void*), void (*lead)(void)) {
  pthread_t threads[team];
  for (intptr_t n = 0; n < team; ++n) pthread_create(&threads[n], NULL, body, (void*)n);
  if (lead) lead();
  for (int n = 0; n < team; ++n) pthread_join(threads[n], NULL);
}

static struct timespec in_a_millisecond(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_nsec += 1000000;
  return time;
}

static void* try_and_give_up(void* unused) {
  pthread_mutex_trylock(&plain);
  const struct timespec limit = in_a_millisecond();
  pthread_mutex_timedlock(&plain, &limit);
  return unused;
}

static void* wait_for_ever(void* unused) {
  pthread_mutex_lock(&plain);
  for (;;) pthread_cond_wait(&changed, &plain);
  return unused;
}

static void odd_calls(void) {
  pthread_t other;
  subutai_roi_begin();
  pthread_mutex_lock(&recursive);
  pthread_mutex_lock(&recursive);
  pthread_mutex_unlock(&recursive);
  pthread_mutex_unlock(&recursive);
  pthread_mutex_trylock(&plain);
  pthread_create(&other, NULL, try_and_give_up, NULL);
  pthread_join(other, NULL);
  const struct timespec limit = in_a_millisecond();
  pthread_cond_timedwait(&changed, &plain, &limit);
  pthread_mutex_unlock(&plain);
  subutai_roi_end();
  pthread_create(&other, NULL, wait_for_ever, NULL);
  usleep(1000);
  sched_yield();
}

/* A pool of workers. */

static int queued, closed;

static void* take_jobs(void* unused) {
  for (;;) {
    pthread_mutex_lock(&plain);
    while (queued == 0 && !closed) pthread_cond_wait(&changed, &plain);
    const int got = queued > 0;
    queued -= got;
    pthread_mutex_unlock(&plain);
    if (!got) return unused;
    work(2000);
  }
}

static void give_jobs(void) {
  for (int job = 0; job <= jobs; ++job) {
    work(3000);
    pthread_mutex_lock(&plain);
    job < jobs ? ++queued : ++closed;
    pthread_mutex_unlock(&plain);
    job < jobs ? pthread_cond_signal(&changed) : pthread_cond_broadcast(&changed);
  }
}

/* Waiting without a call. */

static void* spin_on_loads(void* unused) {
  while (!flag) continue;
  return unused;
}

static void* spin_on_swaps(void* unused) {
  static atomic_int taken;
  while (atomic_exchange(&taken, 1)) continue;
  work(5000);
  taken = 0;
  return unused;
}

static void* spin_on_yields(void* unused) {
  while (!flag) sched_yield();
  return unused;
}

static void* wait_in_futex(void* unused) {
  while (!flag) syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, NULL);
  return unused;
}

static void raise_flag(void) {
  work(20000);
  flag = 1;
  syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, team);
}

/* Memory. Each thread looks up its own tables of three sizes. */

static volatile struct {
  _Alignas(64) long value;
} tables[team][1024], posts[team];

static void* use_tables(void* argument) {
  const intptr_t self = (intptr_t)argument;
  uint32_t random = self + 1;
  for (int round = 0; round < rounds; ++round) {
    for (int step = 0; step < 3000; ++step) {
      random = random * 1664525 + 1013904223;
      tables[self][(random >> 16) % (64 << 2 * (step % 3))].value += 1;
    }
    pthread_barrier_wait(&round_done);
  }
  return NULL;
}

/* All misses here are of coherence, on a line that no other pushes out of any cache. */
static void* pass_posts(void* argument) {
  const intptr_t self = (intptr_t)argument;
  for (int round = 0; round < 500; ++round) {
    posts[self].value = round;
    pthread_barrier_wait(&round_done);
    (void)posts[(self + 1) % team].value;
    pthread_barrier_wait(&round_done);
  }
  return NULL;
}

int main(int argc, char** argv) {
  const char* name = argc > 1 ? argv[1] : "";
  pthread_barrier_init(&round_done, NULL, team);
  if (!strcmp(name, "odd")) odd_calls();
  if (!strcmp(name, "pool")) run_team(take_jobs, give_jobs);
  if (!strcmp(name, "loads")) run_team(spin_on_loads, raise_flag);
  if (!strcmp(name, "swaps")) run_team(spin_on_swaps, NULL);
  if (!strcmp(name, "yields")) run_team(spin_on_yields, raise_flag);
  if (!strcmp(name, "futex")) run_team(wait_in_futex, raise_flag);
  if (!strcmp(name, "tables")) run_team(use_tables, NULL);
  if (!strcmp(name, "posts")) run_team(pass_posts, NULL);
  if (!strcmp(name, "deadlock")) run_team(wait_for_ever, NULL);
  if (!strcmp(name, "fault")) {
    pthread_mutex_lock(&plain);
    __builtin_trap();
  }
  return 0;
}
