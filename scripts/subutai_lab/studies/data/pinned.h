// What the benchmarks of real chips share: a clock, and a team with one thread on each CPU.
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { line_bytes = 64, page_bytes = 4096, most_threads = 1024 };

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void (*team_work)(long id);

static void* member(void* argument) {
  const long id = (long)argument;
  cpu_set_t own;
  CPU_ZERO(&own);
  CPU_SET(id, &own);
  if (sched_setaffinity(0, sizeof own, &own) != 0) {
    fprintf(stderr, "there is no CPU %ld\n", id);
    exit(2);
  }
  team_work(id);
  return NULL;
}

// The caller is thread 0. glibc skips its atomics until a process has had a second thread, so a
// team of one starts an idle one.
static void* idle(void* nothing) { return nothing; }

static void run_team(long threads, void (*work)(long id)) {
  static pthread_t team[most_threads];
  team_work = work;
  pthread_create(&team[0], NULL, idle, NULL);
  pthread_join(team[0], NULL);
  for (long id = 1; id < threads; ++id) pthread_create(&team[id], NULL, member, (void*)id);
  member(0);
  for (long id = 1; id < threads; ++id) pthread_join(team[id], NULL);
}
