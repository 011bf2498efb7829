/* Small programs whose objects and calls are known. The first argument chooses one. */

#include <dlfcn.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>

#include "sync_checks.h"

enum { threads = 8, increments = 50 };

pthread_mutex_t counter_lock = PTHREAD_MUTEX_INITIALIZER;
struct {
  long counter;
  pthread_mutex_t lock;
} pool;
pthread_barrier_t everyone;

static void* count(void* unused) {
  pthread_barrier_wait(&everyone);
  for (int i = 0; i < increments; ++i) {
    pthread_mutex_lock(&counter_lock);
    const long seen = *(volatile long*)&pool.counter;
    for (volatile int pause = 0; pause < 20; ++pause) continue;
    pool.counter = seen + 1;
    pthread_mutex_unlock(&counter_lock);
  }
  return unused;
}

static void counter(void) {
  pthread_t counters[threads];
  pthread_barrier_init(&everyone, NULL, threads);
  for (int i = 0; i < threads; ++i) counters[i] = start(count, NULL);
  for (int i = 0; i < threads; ++i) finish(counters[i]);
  printf("%ld\n", pool.counter);
}

__attribute__((noipa)) void visit(pthread_mutex_t* mutex) {
  EXPECT(pthread_mutex_lock(mutex), 0);
  EXPECT(pthread_mutex_unlock(mutex), 0);
}

static void names(const char* library) {
  visit(&pool.lock);
  for (int i = 0; i < 2; ++i) visit(calloc(1, sizeof(pthread_mutex_t)));
  void (*in_library)(void) = dlsym(dlopen(library, RTLD_NOW), "use_library_lock");
  in_library();
}

__attribute__((noipa)) void* lock_the_other_way(void* unused) {
  pthread_mutex_lock(&pool.lock);
  pthread_barrier_wait(&everyone);
  EXPECT(pthread_mutex_lock(&counter_lock), 0);
  return unused;
}

__attribute__((noipa)) void lock_one_way(void) {
  pthread_barrier_init(&everyone, NULL, 2);
  start(lock_the_other_way, NULL);
  pthread_mutex_lock(&counter_lock);
  pthread_barrier_wait(&everyone);
  EXPECT(pthread_mutex_lock(&pool.lock), 0);
}

static void release_counter_lock(int number) { pthread_mutex_unlock(&counter_lock); }

static void* take_counter_lock(void* unused) {
  visit(&counter_lock);
  return unused;
}

static void signal_in_lock(void) {
  signal(SIGUSR1, release_counter_lock);
  pthread_mutex_lock(&counter_lock);
  const pthread_t waiter = start(take_counter_lock, NULL);
  usleep(100);
  pthread_kill(waiter, SIGUSR1);
  finish(waiter);
}

static int word;

static void* sleep_on_word(void* unused) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL);
  return unused;
}

static void raw_futex(void) {
  const pthread_t sleeper = start(sleep_on_word, NULL);
  usleep(5000);
  word = 1;
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
  finish(sleeper);
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "counter") == 0) counter();
  if (strcmp(argv[1], "names") == 0) names(argv[2]);
  if (strcmp(argv[1], "deadlock") == 0) lock_one_way();
  if (strcmp(argv[1], "signal") == 0) signal_in_lock();
  if (strcmp(argv[1], "raw_futex") == 0) raw_futex();
  if (strcmp(argv[1], "wild") == 0) visit((pthread_mutex_t*)64);
  return 0;
}
