// Does what its arguments say, one after another, for the tests of the command line.

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { threads = 3 };

static pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t start;
static long tally;
static _Atomic long swaps;
static volatile long divisor = 7;
static volatile double ratio = 1;

static void* count(void* unused) {
  pthread_barrier_wait(&start);
  for (long round = 0; round < 60; ++round) {
    pthread_mutex_lock(&tally_lock);
    tally += (round * divisor) / divisor;
    ratio = (ratio + 1) / 3;
    pthread_mutex_unlock(&tally_lock);
    // These reads race with the others' writes, so it matters how far a core runs ahead.
    for (volatile long look = 0; look < 20; ++look) atomic_load(&swaps);
    for (long seen = swaps; !atomic_compare_exchange_weak(&swaps, &seen, seen + 1);) continue;
  }
  return unused;
}

__attribute__((noipa)) void work(void) {
  pthread_t others[threads];
  pthread_barrier_init(&start, NULL, threads);
  for (int other = 0; other < threads; ++other) pthread_create(&others[other], NULL, count, NULL);
  for (int other = 0; other < threads; ++other) pthread_join(others[other], NULL);
  printf("tally %ld\n", tally);
}

static void copy_out(FILE* from) {
  for (int byte = 0; (byte = getc(from)) != EOF;) putchar(byte);
}

/// Shows a file and then replaces it by another, as a compressor does.
static void consume(const char* path) {
  FILE* from = fopen(path, "r");
  if (from == NULL) exit(9);
  copy_out(from);
  fclose(fopen("consumed", "w"));
  unlink(path);
}

static void touch_memory(void) {
  enum { bytes = 2 << 20 };
  volatile char* memory = malloc(bytes);
  if (memory == NULL) exit(8);
  for (int at = 0; at < bytes; at += 4096) memory[at] = 1;
}

__attribute__((noipa)) void go_wild(volatile int* pointer) { *pointer = 1; }

int main(int argc, char** argv) {
  for (char** word = argv + 1; word < argv + argc; ++word) {
    struct timespec now;
    if (strcmp(*word, "work") == 0) {
      work();
    } else if (strcmp(*word, "cat") == 0) {
      copy_out(stdin);
    } else if (strcmp(*word, "consume") == 0) {
      consume(*++word);
    } else if (strcmp(*word, "variable") == 0) {
      puts(getenv(*++word) ?: "unset");
    } else if (strcmp(*word, "complain") == 0) {
      fputs("complaint\n", stderr);
    } else if (strcmp(*word, "time") == 0) {
      clock_gettime(CLOCK_MONOTONIC, &now);
      printf("%ld\n", now.tv_nsec);
    } else if (strcmp(*word, "touch") == 0) {
      touch_memory();
    } else if (strcmp(*word, "wild") == 0) {
      go_wild((int*)0x18);
    } else if (strcmp(*word, "exit") == 0) {
      return atoi(*++word);
    } else {
      puts(*word);
    }
  }
}
