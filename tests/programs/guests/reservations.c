// reservations THREADS SHARE: all threads add to one word with LR and SC, and none stops until each
// has made SHARE additions. So the program ends only if no thread starves.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static long threads, share;
static pthread_barrier_t start;
static _Alignas(64) long sum;
static _Alignas(64) atomic_long finished;

// 16 instructions, the longest loop that the specification promises to let through.
static void add_one(void) {
  long value, failed;
  __asm__ volatile(
      "1: lr.d %0, %2; addi %0, %0, 1; .rept 12; nop; .endr; sc.d %1, %0, %2; bnez %1, 1b"
      : "=&r"(value), "=&r"(failed), "+A"(sum));
}

static void* add(void* unused) {
  long added = 0;
  pthread_barrier_wait(&start);
  while (atomic_load(&finished) < threads) {
    add_one();
    if (++added == share) atomic_fetch_add(&finished, 1);
  }
  return (void*)added;
}

int main(int argc, char** argv) {
  threads = atol(argv[1]);
  share = atol(argv[2]);
  pthread_t team[threads];
  pthread_barrier_init(&start, NULL, threads);
  for (long id = 1; id < threads; ++id) pthread_create(&team[id], NULL, add, NULL);
  long added = (long)add(NULL);
  for (long id = 1; id < threads; ++id) {
    void* result;
    pthread_join(team[id], &result);
    added += (long)result;
  }
  printf("%ld threads finished, %ld additions were lost\n", finished, added - sum);
  return 0;
}
