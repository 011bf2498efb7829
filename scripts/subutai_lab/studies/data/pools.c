// Four ways to hand out work or to wait for it, which the study "fidelity" executes and replays.
// Each takes for granted something that a trace does not say.
//
//   pools thread_pool|semaphore_pool|polling|condition_barrier THREADS ROUNDS

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { most_threads = 1024 };

static long workers, rounds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t jobs, finished;
static long items, arrived, phase, jobs_taken;
static bool done;

static void work(long steps) {
  for (volatile long step = 0; step < steps; ++step) continue;
}

// Up to `most`, and the same for the same number on any thread.
static long scattered(unsigned long number, long most) {
  return (number * 0x9e3779b97f4a7c15UL >> 40) % most;
}

static void set_done(void) {
  pthread_mutex_lock(&lock);
  done = true;
  pthread_mutex_unlock(&lock);
}

// Any consumer may take any item.
static void* consume(void* unused) {
  for (;; work(10000)) {
    pthread_mutex_lock(&lock);
    while (items == 0 && !done) pthread_cond_wait(&changed, &lock);
    const bool has_item = items > 0;
    items -= has_item;
    pthread_mutex_unlock(&lock);
    if (!has_item) return unused;
  }
}

static void produce(void) {
  for (long item = 0; item < 20 * rounds; ++item) {
    work(200);
    pthread_mutex_lock(&lock);
    ++items;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&changed);
  }
  set_done();
  pthread_cond_broadcast(&changed);
}

// Each round has half as many jobs again as there are workers, and their lengths differ.
static void* take_jobs(void* unused) {
  for (sem_wait(&jobs); !done; sem_wait(&jobs)) {
    work(scattered(__atomic_add_fetch(&jobs_taken, 1, __ATOMIC_RELAXED), 5000));
    sem_post(&finished);
  }
  return unused;
}

static void post_jobs(void) {
  for (long round = 0; round < rounds; ++round) {
    for (long job = 0; job < workers * 3 / 2; ++job) sem_post(&jobs);
    for (long job = 0; job < workers * 3 / 2; ++job) sem_wait(&finished);
  }
  done = true;
  for (long worker = 0; worker < workers; ++worker) sem_post(&jobs);
}

// On a slower lock, the workers poll less often.
static void* poll_flag(void* unused) {
  for (bool seen = false; !seen;) {
    pthread_mutex_lock(&lock);
    seen = done;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

static void set_flag_late(void) {
  work(10000 * rounds);
  set_done();
}

// Whichever thread comes last lets the others go.
static void* pass_phases(void* thread) {
  for (long round = 0; round < rounds; ++round) {
    work(2000 + scattered(round * most_threads + (long)thread, 1000));
    pthread_mutex_lock(&lock);
    if (++arrived == workers + 1) {
      arrived = 0;
      ++phase;
      pthread_cond_broadcast(&changed);
    }
    while (phase == round) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}

static void pass_phases_too(void) { pass_phases(NULL); }

static const struct Pattern {
  const char* name;
  void (*lead)(void);
  void* (*follow)(void*);
} patterns[] = {{"thread_pool", produce, consume},
                {"semaphore_pool", post_jobs, take_jobs},
                {"polling", set_flag_late, poll_flag},
                {"condition_barrier", pass_phases_too, pass_phases}};

static int run(const struct Pattern* pattern) {
  pthread_t team[most_threads];
  sem_init(&jobs, 0, 0);
  sem_init(&finished, 0, 0);
  for (long worker = 0; worker < workers; ++worker) {
    if (pthread_create(&team[worker], NULL, pattern->follow, (void*)(worker + 1)) == 0) continue;
    fprintf(stderr, "pools: cannot start thread %ld\n", worker + 1);
    return 1;
  }
  pattern->lead();
  for (long worker = 0; worker < workers; ++worker) pthread_join(team[worker], NULL);
  return 0;
}

int main(int argc, char** argv) {
  workers = argc == 4 ? atol(argv[2]) - 1 : 0;
  rounds = argc == 4 ? atol(argv[3]) : 0;
  const bool valid = workers >= 1 && workers < most_threads && rounds >= 1;
  for (size_t row = 0; valid && row < sizeof patterns / sizeof *patterns; ++row) {
    if (strcmp(argv[1], patterns[row].name) == 0) return run(&patterns[row]);
  }
  fprintf(stderr, "usage: pools PATTERN THREADS ROUNDS, with 2 to %d threads\n", most_threads);
  return 2;
}
