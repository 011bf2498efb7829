/* What the guest programs that test synchronization share. */

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(call, wanted) expect_equal((call), (wanted), #call, __LINE__)

static inline void expect_equal(long got, long wanted, const char* call, int line) {
  if (got == wanted) return;
  printf("line %d: %s gave %ld, not %ld\n", line, call, got, wanted);
  exit(1);
}

static inline pthread_t start(void* (*body)(void*), void* argument) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, body, argument), 0);
  return thread;
}

static inline void* finish(pthread_t thread) {
  void* result;
  EXPECT(pthread_join(thread, &result), 0);
  return result;
}

static inline struct timespec after_us(clockid_t clock, long microseconds) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_nsec += microseconds * 1000;
  time.tv_sec += time.tv_nsec / 1000000000;
  time.tv_nsec %= 1000000000;
  return time;
}

static inline int has_passed(clockid_t clock, struct timespec time) {
  const struct timespec now = after_us(clock, 0);
  return now.tv_sec > time.tv_sec || (now.tv_sec == time.tv_sec && now.tv_nsec >= time.tv_nsec);
}
