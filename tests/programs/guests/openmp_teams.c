/* OpenMP's barriers and locks. With -DTASKS it also makes tasks. */

#include <dlfcn.h>
#include <omp.h>

#include "sync_checks.h"

enum { team = 4, rounds = 3, items = 40 };

static int values[items];

/* Each round has three barriers, and the region's end is one more. */
static void barriers(int size) {
  int arrivals = 0;
#pragma omp parallel num_threads(size)
  for (int round = 1; round <= rounds; ++round) {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < items; ++i) values[i] = round;
    for (int i = 0; i < items; ++i) EXPECT(values[i], round);
#pragma omp atomic
    ++arrivals;
#pragma omp barrier
    EXPECT(arrivals, round * size);
#pragma omp single
    memset(values, 0, sizeof values);
  }
}

static void nested_teams(void) {
  omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
  for (int round = 0; round < rounds; ++round) {
    int arrivals = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp atomic
      ++arrivals;
#pragma omp barrier
      EXPECT(arrivals, 3);
    }
  }
}

static void locks(void) {
  long plain = 0, named = 0, locked = 0, nested = 0;
  long double wide = 0;
  omp_lock_t lock;
  omp_nest_lock_t nest;
  omp_init_lock(&lock);
  omp_init_nest_lock(&nest);
#pragma omp parallel for num_threads(team)
  for (int i = 0; i < items; ++i) {
#pragma omp critical
    ++plain;
#pragma omp critical(tally)
    ++named;
#pragma omp atomic
    wide += 1;
    omp_set_lock(&lock);
    EXPECT(omp_test_lock(&lock), 0);
    ++locked;
    omp_unset_lock(&lock);
    omp_set_nest_lock(&nest);
    EXPECT(omp_test_nest_lock(&nest), 2);
    omp_unset_nest_lock(&nest);
    ++nested;
    omp_unset_nest_lock(&nest);
  }
  omp_destroy_lock(&lock);
  omp_destroy_nest_lock(&nest);
  printf("%ld %ld %ld %ld %ld\n", plain, named, (long)wide, locked, nested);
}

#ifdef TASKS
/* The two tasks end only if two threads run them at once. */
static void tasks(void) {
  _Atomic int started = 0;
#pragma omp parallel num_threads(team)
#pragma omp single
  {
    usleep(100);
    for (int i = 0; i < 2; ++i) {
#pragma omp task
      for (++started; started < 2;) usleep(10);
    }
  }
  printf("%d\n", started);
}
#endif

/* The first task appears while the other threads are already at the barrier. */
static void late_task(const char* library) {
  int done = 0;
#pragma omp parallel num_threads(team)
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 1; ++i) {
      usleep(100);
      void (*set_in_task)(int*) = dlsym(dlopen(library, RTLD_NOW), "set_in_task");
      set_in_task(&done);
    }
    EXPECT(done, 1);
  }
}

int main(int argc, char** argv) {
  if (argc > 1) late_task(argv[1]);
  barriers(team);
  barriers(team);
  barriers(2);
  nested_teams();
  locks();
#ifdef TASKS
  tasks();
#endif
  return 0;
}
