// The time for a cache line to go from one CPU to another: pingpong CPUS LINE ROUNDS.
//
// It reads pairs of CPUs, and prints each with its one-way time in ns. The two threads share a word
// with two values. Each waits for its own value and flips it, by a compare-and-swap that it retries
// at once. LINE says which line of two pages that word is in, and so chooses its home.
#include "pinned.h"

#include <semaphore.h>

enum { most_pairs = 1 << 19, warm_up_rounds = 4 };

static _Alignas(page_bytes) volatile int pages[2][page_bytes / sizeof(int)];
static int* ball;
static long rounds, pair_count;
static struct {
  short server, receiver;
  float one_way_ns;
} pairs[most_pairs];
static sem_t turn[most_threads];

static void flip(int from, long times) {
  int* const word = ball;
  while (times > 0) {
    int expected = from;
    times -=
        __atomic_compare_exchange_n(word, &expected, !from, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
}

// The pairs play one after the other, and the rest of the threads sleep meanwhile.
static long playing;

static void call_next_pair(void) {
  if (playing == pair_count) {
    for (long id = 0; id < most_threads; ++id) sem_post(&turn[id]);
    return;
  }
  const long server = pairs[playing].server, receiver = pairs[playing].receiver;
  sem_post(&turn[server]);
  sem_post(&turn[receiver]);
}

static void play(long id) {
  while (sem_wait(&turn[id]) == 0 && playing < pair_count) {
    if (id == pairs[playing].receiver) {
      flip(0, warm_up_rounds + rounds);
      continue;
    }
    flip(1, warm_up_rounds);
    const uint64_t began = now_ns();
    flip(1, rounds);
    pairs[playing++].one_way_ns = (now_ns() - began) / (2.0 * rounds);
    call_next_pair();
  }
}

int main(int argc, char** argv) {
  if (argc != 4) return fprintf(stderr, "usage: %s CPUS LINE ROUNDS\n", argv[0]), 2;
  const long cpus = atol(argv[1]);
  pages[0][0] = 0;  // Pages that are first used in order tend to lie in order.
  pages[1][0] = 0;
  ball = (int*)((char*)pages + atol(argv[2]) * line_bytes % sizeof pages);
  rounds = atol(argv[3]);
  while (pair_count < most_pairs &&
         scanf("%hd %hd", &pairs[pair_count].server, &pairs[pair_count].receiver) == 2)
    ++pair_count;
  for (long id = 0; id < most_threads; ++id) sem_init(&turn[id], 0, 0);
  call_next_pair();
  run_team(cpus, play);
  for (long pair = 0; pair < pair_count; ++pair)
    printf("%d %d %.2f\n", pairs[pair].server, pairs[pair].receiver, pairs[pair].one_way_ns);
}
