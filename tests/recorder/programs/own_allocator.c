/* Replaces functions of the C library by ones that synchronize, as tcmalloc, jemalloc and
 * libfaketime do. */
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "team.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t hook_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static void set_up(void) {}
static void hook(void) {
  pthread_once(&once, set_up);
  pthread_mutex_lock(&hook_lock);
  pthread_mutex_unlock(&hook_lock);
}

void* mmap(void* at, size_t size, int rights, int flags, int file, off_t offset) {
  hook();
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (void*)syscall(SYS_mmap, at, size, rights, flags, file, offset);
}
int munmap(void* at, size_t size) {
  hook();
  return (int)syscall(SYS_munmap, at, size);
}
int madvise(void* at, size_t size, int advice) {
  hook();
  return (int)syscall(SYS_madvise, at, size, advice);
}
int clock_gettime(clockid_t clock, struct timespec* time) {
  hook();
  return (int)syscall(SYS_clock_gettime, clock, time);
}
char* getenv(const char* name) {
  hook();
  return secure_getenv(name);
}

/* The allocator must not be entered again from inside its own call to a lock. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming) */
void* __libc_malloc(size_t size);
void* malloc(size_t size) {
  static _Thread_local int inside;
  CHECK(++inside == 1);
  hook();
  --inside;
  return __libc_malloc(size);
}
void* calloc(size_t count, size_t size) {
  void* memory = malloc(count * size);
  return memory == NULL ? NULL : memset(memory, 0, count * size);
}

/* The C library's thread for timers makes its first call from inside malloc. */
static void ring(union sigval rang) { sem_post(rang.sival_ptr); }
static void wait_for_timer(void) {
  static sem_t rang;
  sem_init(&rang, 0, 0);
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring};
  event.sigev_value.sival_ptr = &rang;
  const struct itimerspec soon = {.it_value = {0, 1000000}};
  timer_t timer;
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  CHECK(timer_settime(timer, 0, &soon, NULL) == 0 && sem_wait(&rang) == 0);
}

/* Enough calls for the log to grow. */
static void* visit_often(void* unused) {
  for (int i = 0; i < 3000; ++i) {
    pthread_rwlock_wrlock(&table);
    pthread_rwlock_unlock(&table);
  }
  return unused;
}

int main(void) {
  wait_for_timer();
  run_team(2, visit_often);
  return 0;
}
