// Heat spreads along a rod. In each step every thread smooths its own slice, adds its change to a
// sum under a mutex, and waits at a barrier. The slices shrink as threads are added, while the
// mutex and the barrier get dearer, so at some count more threads stop helping.
//
//   riscv64-linux-gnu-gcc -O2 -pthread stencil.c -o stencil
//   subutai-vp compare -- ./stencil 64

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "subutai_roi.h"

enum { cells = 16384, most_threads = 1024 };

static long threads, steps;
// Whole numbers give the same sum in any order, so every run must print the same.
static int rod[2][cells + 2];
static long change;
static pthread_mutex_t change_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t step_done;

static long smooth(const int* from, int* to, long first, long end) {
  long moved = 0;
  for (long cell = first; cell < end; ++cell) {
    to[cell] = (from[cell - 1] + 2 * from[cell] + from[cell + 1]) / 4;
    moved += abs(to[cell] - from[cell]);
  }
  return moved;
}

static void* work(void* argument) {
  const long me = (long)argument;
  const long first = 1 + me * cells / threads;
  const long end = 1 + (me + 1) * cells / threads;
  for (long cell = first; cell < end; ++cell) rod[0][cell] = cell % 128 < 64 ? 1000 : 0;

  // The region begins once every thread is up, so that it leaves out the cost of starting them.
  pthread_barrier_wait(&step_done);
  if (me == 0) subutai_roi_begin();
  for (long step = 0; step < steps; ++step) {
    const long moved = smooth(rod[step % 2], rod[1 - step % 2], first, end);
    pthread_mutex_lock(&change_lock);
    change += moved;
    pthread_mutex_unlock(&change_lock);
    pthread_barrier_wait(&step_done);
  }
  if (me == 0) subutai_roi_end();
  return NULL;
}

int main(int argc, char** argv) {
  threads = argc > 1 ? atol(argv[1]) : 64;
  steps = argc > 2 ? atol(argv[2]) : 10;
  if (threads < 1 || threads > most_threads || steps < 1) {
    fprintf(stderr, "usage: stencil [THREADS [STEPS]], with 1 to %d threads\n", most_threads);
    return 2;
  }

  pthread_t others[most_threads];
  pthread_barrier_init(&step_done, NULL, threads);
  for (long thread = 1; thread < threads; ++thread) {
    if (pthread_create(&others[thread], NULL, work, (void*)thread) == 0) continue;
    fprintf(stderr, "stencil: cannot start thread %ld\n", thread);
    return 1;
  }
  work(NULL);
  for (long thread = 1; thread < threads; ++thread) pthread_join(others[thread], NULL);
  printf("%ld degrees moved in %ld steps\n", change, steps);
  return 0;
}
