// Work before, inside and after a region of interest, for the tests of long runs.

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sw_stack/program/subutai_roi.h"

enum { threads = 4, words = 2048 };

// A thread's own part and the common table fit in its L1 together. The rest fits only in the L2.
static volatile long own[threads][words], common[words / 4], rest[threads][4 * words];
static long sums[threads];
static pthread_barrier_t barrier;

static long sum(const volatile long* values, long count) {
  long total = 0;
  for (long at = 0; at < count; at += 8) total += values[at];
  return total;
}

static void fill(volatile long* values, long count) {
  for (long at = 0; at < count; at += 8) values[at] = at;
}

static void* work(void* argument) {
  const long self = (long)argument;
  fill(rest[self], 4 * words);
  if (self == 0) fill(common, words / 4);
  pthread_barrier_wait(&barrier);
  fill(own[self], words);
  long total = sum(common, words / 4);
  pthread_barrier_wait(&barrier);
  if (self == 0) {
    usleep(100);  // The others are then waiting, in every run.
    subutai_roi_begin();
  }
  pthread_barrier_wait(&barrier);
  fill(own[self], words);
  total += sum(common, words / 4) + sum(rest[(self + 1) % threads], 2 * words);
  pthread_barrier_wait(&barrier);
  if (self == 0) subutai_roi_end();
  sums[self] = total;
  return NULL;
}

static void* work_for_ever(void* argument) {
  for (;;) fill(own[(long)argument], words);
  return NULL;
}

int main(int argc, char** argv) {
  const int endless = argc > 1 && strcmp(argv[1], "endless") == 0;
  if (endless) {
    for (int round = 0; round < 1000; ++round) fill(common, words / 4);
    puts("set up");
    fflush(stdout);
    subutai_roi_begin();
  }
  // Pages get their frames at first touch. In a fixed order, every run has the same conflicts.
  fill(common, words / 4);
  for (long thread = 0; thread < threads; ++thread) fill(own[thread], words);
  for (long thread = 0; thread < threads; ++thread) fill(rest[thread], 4 * words);
  pthread_t team[threads];
  pthread_barrier_init(&barrier, NULL, threads);
  for (long thread = 0; thread < threads; ++thread)
    pthread_create(&team[thread], NULL, endless ? work_for_ever : work, (void*)thread);
  for (long thread = 0; thread < threads; ++thread) pthread_join(team[thread], NULL);
  printf("%ld\n", sums[0] + sums[1] + sums[2] + sums[3]);
}
