// Threads that do nothing but one operation on shared data: contended NAME THREADS LINE
// MICROSECONDS.
//
// It prints the time between two completions on the whole machine, in ns. A lock's section adds one
// to a counter in another line. LINE says where in a page the data begins, and so chooses its
// homes.
#include "pinned.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { counter_count = 64 };

struct Waiter {
  pthread_cond_t turn;
  int has_lock;
  struct Waiter* next;
};

struct Shared {
  _Alignas(line_bytes) uint64_t total;
  int word;
  unsigned next_ticket, serving;
  _Alignas(line_bytes) pthread_mutex_t mutex;
  int is_held;
  struct Waiter *oldest, *newest;
  _Alignas(line_bytes) pthread_cond_t changed;
  _Alignas(line_bytes) volatile uint64_t counter;
  _Alignas(line_bytes) pthread_barrier_t barrier;
  struct {
    _Alignas(line_bytes) uint64_t value;
  } totals[counter_count];
};

#define INLINE static inline __attribute__((always_inline))

static long threads;
static uint64_t duration_ns;

INLINE void plain_add(struct Shared* s) { ++s->counter; }

INLINE void atomic_add(struct Shared* s) { __atomic_fetch_add(&s->total, 1, __ATOMIC_RELAXED); }

INLINE void cas_add(struct Shared* s) {
  uint64_t seen = __atomic_load_n(&s->total, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&s->total, &seen, seen + 1, 1, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
  }
}

// A thread that meets another at its counter moves on to the next.
INLINE void cas_multi(struct Shared* s) {
  static _Thread_local unsigned own;
  for (;; ++own) {
    uint64_t* const total = &s->totals[own % counter_count].value;
    uint64_t seen = __atomic_load_n(total, __ATOMIC_RELAXED);
    if (__atomic_compare_exchange_n(total, &seen, seen + 1, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return;
  }
}

INLINE void swap_lock(struct Shared* s, int yields) {
  do {
    while (__atomic_load_n(&s->word, __ATOMIC_RELAXED)) {
      if (yields) sched_yield();
    }
  } while (__atomic_exchange_n(&s->word, 1, __ATOMIC_ACQUIRE));
  ++s->counter;
  __atomic_store_n(&s->word, 0, __ATOMIC_RELEASE);
}
INLINE void pure_spin(struct Shared* s) { swap_lock(s, 0); }
INLINE void yield_spin(struct Shared* s) { swap_lock(s, 1); }

INLINE void ticket_lock(struct Shared* s, int yields) {
  const unsigned ticket = __atomic_fetch_add(&s->next_ticket, 1, __ATOMIC_RELAXED);
  while (__atomic_load_n(&s->serving, __ATOMIC_ACQUIRE) != ticket) {
    if (yields) sched_yield();
  }
  ++s->counter;
  __atomic_store_n(&s->serving, __atomic_load_n(&s->serving, __ATOMIC_RELAXED) + 1,
                   __ATOMIC_RELEASE);
}
INLINE void ticket_spin(struct Shared* s) { ticket_lock(s, 0); }
INLINE void ticket_yield(struct Shared* s) { ticket_lock(s, 1); }

INLINE void mutex_add(struct Shared* s) {
  pthread_mutex_lock(&s->mutex);
  ++s->counter;
  pthread_mutex_unlock(&s->mutex);
}

INLINE void mutex3(struct Shared* s) {
  int seen = 0;
  if (!__atomic_compare_exchange_n(&s->word, &seen, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
    while (__atomic_exchange_n(&s->word, 2, __ATOMIC_ACQUIRE) != 0)
      syscall(SYS_futex, &s->word, FUTEX_WAIT_PRIVATE, 2, NULL);
  }
  ++s->counter;
  if (__atomic_fetch_sub(&s->word, 1, __ATOMIC_RELEASE) == 1) return;
  __atomic_store_n(&s->word, 0, __ATOMIC_RELEASE);
  syscall(SYS_futex, &s->word, FUTEX_WAKE_PRIVATE, 1);
}

INLINE void ticket_blocking(struct Shared* s) {
  const unsigned ticket = __atomic_fetch_add(&s->next_ticket, 1, __ATOMIC_RELAXED);
  if (__atomic_load_n(&s->serving, __ATOMIC_ACQUIRE) != ticket) {
    pthread_mutex_lock(&s->mutex);
    while (s->serving != ticket) pthread_cond_wait(&s->changed, &s->mutex);
    pthread_mutex_unlock(&s->mutex);
  }
  ++s->counter;
  pthread_mutex_lock(&s->mutex);
  __atomic_store_n(&s->serving, s->serving + 1, __ATOMIC_RELEASE);
  pthread_cond_broadcast(&s->changed);
  pthread_mutex_unlock(&s->mutex);
}

INLINE void queued_fifo(struct Shared* s) {
  pthread_mutex_lock(&s->mutex);
  if (s->is_held) {
    struct Waiter self = {PTHREAD_COND_INITIALIZER, 0, NULL};
    *(s->oldest ? &s->newest->next : &s->oldest) = &self;
    s->newest = &self;
    while (!self.has_lock) pthread_cond_wait(&self.turn, &s->mutex);
  }
  s->is_held = 1;
  pthread_mutex_unlock(&s->mutex);
  ++s->counter;
  pthread_mutex_lock(&s->mutex);
  struct Waiter* const next = s->oldest;
  s->is_held = next != NULL;
  if (next) {
    s->oldest = next->next;
    next->has_lock = 1;
    pthread_cond_signal(&next->turn);
  }
  pthread_mutex_unlock(&s->mutex);
}

static struct Shared* shared;
static struct {
  _Alignas(line_bytes) uint64_t operations, ns;
} done[most_threads];

// Reading the clock is a pause in the contention, so it is rare until the operations are slow.
#define BENCHMARK(operation, batch)                           \
  static void repeat_##operation(long id) {                   \
    struct Shared* const s = shared;                          \
    pthread_barrier_wait(&s->barrier);                        \
    const uint64_t began = now_ns();                          \
    do {                                                      \
      for (int left = batch; left > 0; --left) operation(s);  \
      done[id].operations += batch;                           \
    } while ((done[id].ns = now_ns() - began) < duration_ns); \
  }
BENCHMARK(plain_add, 1000)
BENCHMARK(atomic_add, 1000)
BENCHMARK(cas_multi, 1000)
BENCHMARK(cas_add, 100)
BENCHMARK(pure_spin, 20)
BENCHMARK(yield_spin, 20)
BENCHMARK(ticket_spin, 20)
BENCHMARK(ticket_yield, 20)
BENCHMARK(mutex_add, 20)
BENCHMARK(mutex3, 20)
BENCHMARK(ticket_blocking, 5)
BENCHMARK(queued_fifo, 5)

// These two need every thread in every round, so thread 0 says when they end.

static void hand_off(long id) {
  struct Shared* const s = shared;
  const uint64_t began = now_ns();
  pthread_mutex_lock(&s->mutex);
  while (!s->word) {
    if (s->total % threads != (uint64_t)id) {
      pthread_cond_wait(&s->changed, &s->mutex);
      continue;
    }
    ++s->total;
    ++done[id].operations;
    s->word = id == 0 && now_ns() - began >= duration_ns;
    pthread_cond_broadcast(&s->changed);
  }
  pthread_mutex_unlock(&s->mutex);
  done[id].ns = now_ns() - began;
}

static void meet(long id) {
  struct Shared* const s = shared;
  pthread_barrier_wait(&s->barrier);
  const uint64_t began = now_ns();
  for (uint64_t round = 1; s->counter == 0 || round <= s->counter; ++round) {
    if (id == 0 && ++done[id].operations % 16 == 0 && now_ns() - began >= duration_ns)
      s->counter = round;
    pthread_barrier_wait(&s->barrier);
  }
  done[id].ns = now_ns() - began;
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*work)(long id);
  } benchmarks[] = {
      {"plain add", repeat_plain_add},
      {"atomic add", repeat_atomic_add},
      {"cas multi", repeat_cas_multi},
      {"cas add", repeat_cas_add},
      {"pure spin", repeat_pure_spin},
      {"pause spin", repeat_pure_spin},  // Arm's pause does nothing on one thread a core.
      {"yield spin", repeat_yield_spin},
      {"ticket spin", repeat_ticket_spin},
      {"ticket yield", repeat_ticket_yield},
      {"mutex add", repeat_mutex_add},
      {"mutex3", repeat_mutex3},
      {"ticket blocking", repeat_ticket_blocking},
      {"queued fifo", repeat_queued_fifo},
      {"condition hand-off", hand_off},
      {"barrier", meet}};
  static _Alignas(page_bytes) char pages[3 * page_bytes];
  void (*work)(long) = NULL;
  for (size_t row = 0; argc == 5 && row < sizeof benchmarks / sizeof *benchmarks; ++row) {
    if (strcmp(benchmarks[row].name, argv[1]) == 0) work = benchmarks[row].work;
  }
  if (!work) return fprintf(stderr, "usage: %s NAME THREADS LINE MICROSECONDS\n", argv[0]), 2;
  threads = atol(argv[2]);
  shared = (struct Shared*)&pages[atol(argv[3]) * line_bytes % page_bytes];
  duration_ns = 1000 * atol(argv[4]);
  pthread_barrier_init(&shared->barrier, NULL, threads);
  run_team(threads, work);

  uint64_t operations = 0, ns = 0;
  for (long id = 0; id < threads; ++id) operations += done[id].operations, ns += done[id].ns;
  printf("%.2f\n", (double)ns / operations / threads);
}
