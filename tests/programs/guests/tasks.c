// Threads, raw futexes, clocks and signals.
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "cases.h"
#include "show.h"

static atomic_int word, other_word, handled;
static int pipe_ends[2];

static pthread_t start(void* (*body)(void*), long argument) {
  pthread_t thread;
  pthread_create(&thread, 0, body, (void*)argument);
  return thread;
}

static long join(pthread_t thread) {
  void* result;
  pthread_join(thread, &result);
  return (long)result;
}

static long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static long futex(atomic_int* first, int operation, int value, long fourth, long sixth) {
  return syscall(SYS_futex, first, operation | FUTEX_PRIVATE_FLAG, value, fourth, &other_word,
                 sixth);
}

static void* sleep_on_bits(void* bits) {
  return (void*)futex(&word, FUTEX_WAIT_BITSET, 0, 0, (long)bits);
}

static void futexes(void) {
  const struct timespec moment = {0, 100000};
  SHOW(futex(&word, FUTEX_WAIT, 1, 0, 0));
  SHOW(futex(&word, FUTEX_WAIT, 0, (long)&moment, 0));
  pthread_t threads[6];
  for (int n = 0; n < 6; ++n) threads[n] = start(sleep_on_bits, n < 2 ? 1 : 2);
  // Moving sleepers to the word that they are on counts them.
  while (syscall(SYS_futex, &word, FUTEX_REQUEUE_PRIVATE, 0, 9, &word) < 6) usleep(100);
  SHOW(futex(&word, FUTEX_WAKE_BITSET, 9, 0, 1));
  SHOW(futex(&word, FUTEX_CMP_REQUEUE, 1, 2, 5));
  SHOW(futex(&word, FUTEX_CMP_REQUEUE, 1, 2, 0));
  SHOW(futex(&word, FUTEX_WAKE_OP, 9, 1, FUTEX_OP(FUTEX_OP_ADD, 5, FUTEX_OP_CMP_EQ, 0)));
  SHOW(futex(&other_word, FUTEX_WAKE, 9, 0, 0));
  SHOW(other_word);
  for (int n = 0; n < 6; ++n) SHOW(join(threads[n]));
}

static atomic_int sleepers_left, woken, timed_out;

static void* sleep_briefly(void* nanoseconds) {
  for (int round = 0; round < 100; ++round) {
    const struct timespec timeout = {0, (long)nanoseconds + 97 * round};
    ++*(futex(&word, FUTEX_WAIT, 0, (long)&timeout, 0) == 0 ? &woken : &timed_out);
  }
  --sleepers_left;
  return 0;
}

static void futex_races(void) {
  long wakes = 0;
  sleepers_left = 3;
  for (int n = 1; n <= 3; ++n) start(sleep_briefly, 500 * n);
  for (int round = 0; sleepers_left > 0; ++round) {
    futex(&word, FUTEX_REQUEUE, 0, 2, 0);
    if (round % 4 == 0) wakes += futex(&other_word, FUTEX_WAKE, 1, 0, 0);
  }
  printf("%d %d %ld\n", woken > 0, timed_out > 0, wakes - woken);
}

static void* lock_and_exit(void* mutex) {
  pthread_mutex_lock(mutex);
  word = 1;
  usleep(200);
  return 0;
}

static void robust(void) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_t mutex;
  pthread_mutex_init(&mutex, &attributes);
  start(lock_and_exit, (long)&mutex);
  while (!word) continue;
  puts(strerrorname_np(pthread_mutex_lock(&mutex)));
}

static void* count_for_ever(void* unused) {
  for (;;) ++word;
  return 0;
}

static void exit_under_threads(void) {
  start(sleep_on_bits, 1);
  usleep(100);
  for (int n = 0; n < 5; ++n) start(count_for_ever, 0);
  while (word < 100) continue;
  puts("leaving");
}

static void* outlive(void* main_thread) {
  join((pthread_t)main_thread);
  puts("last");
  return 0;
}

static void main_exits_first(void) {
  start(outlive, (long)pthread_self());
  pthread_exit(0);
}

static void* own_cpu(void* unused) { return (void*)(long)sched_getcpu(); }

static void affinity(void) {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  printf("%d %ld", CPU_COUNT(&set), sysconf(_SC_NPROCESSORS_ONLN));
  CPU_ZERO(&set);
  CPU_SET(5, &set);
  sched_setaffinity(0, sizeof set, &set);
  printf(" %d %ld", sched_getcpu(), join(start(own_cpu, 0)));
  CPU_ZERO(&set);
  CPU_SET(3, &set);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, sizeof set, &set);
  pthread_t thread;
  pthread_create(&thread, &attributes, own_cpu, 0);
  printf(" %ld\n", join(thread));
}

static void clocks(void) {
  const long begin = now(CLOCK_MONOTONIC), cpu_begin = now(CLOCK_THREAD_CPUTIME_ID);
  usleep(5000);
  const long cpu_time = now(CLOCK_THREAD_CPUTIME_ID) - cpu_begin;
  printf("%ld %ld\n", (now(CLOCK_MONOTONIC) - begin) / 1000000, cpu_time / 1000000);
}

static void* spin_and_wake(void* unused) {
  while (!other_word) continue;
  usleep(3000);
  word = 1;
  return (void*)futex(&word, FUTEX_WAKE, 1, 0, 0);
}

// The second thread spins for 2 ms, and then the main thread sleeps on a futex for 3 ms.
static void waits(void) {
  const pthread_t thread = start(spin_and_wake, 0);
  usleep(2000);
  other_word = 1;
  futex(&word, FUTEX_WAIT, 0, 0, 0);
  join(thread);
}

static void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  sigaction(signal, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags},
            0);
}

static void count(int signal, siginfo_t* info, void* context) { ++handled; }

static char other_stack[65536];

static void describe(int signal, siginfo_t* info, void* context) {
  sigset_t blocked;
  sigprocmask(0, 0, &blocked);
  printf("signal %d, code %d, value %d, blocked %d, other stack %d\n", signal, info->si_code,
         info->si_value.sival_int, sigismember(&blocked, signal),
         (size_t)((char*)&blocked - other_stack) < sizeof other_stack);
}

static void step_over(int signal, siginfo_t* info, void* context) {
  printf("fault at %p\n", info->si_addr);
  ((ucontext_t*)context)->uc_mcontext.__gregs[REG_PC] += 4;
}

static void handlers(void) {
  sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, 0);
  handle(SIGUSR1, describe, SA_ONSTACK);
  handle(SIGUSR2, describe, SA_NODEFER);
  sigqueue(getpid(), SIGUSR2, (union sigval){42});
  sigset_t set, none;
  sigemptyset(&none);
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, 0);
  sigqueue(getpid(), SIGUSR1, (union sigval){1});
  SHOW(sigsuspend(&none));
  raise(SIGUSR1);
  SHOW(sigtimedwait(&set, 0, &(struct timespec){0, 1000}));
  SHOW(sigtimedwait(&set, 0, &(struct timespec){0, 1000}));
  handle(SIGSEGV, step_over, 0);
  __asm__ volatile("sd zero, 24(zero)");
  puts("stepped over");
}

static void* read_a_byte(void* unused) {
  char byte;
  SHOW(read(pipe_ends[0], &byte, 1));
  word = 1;
  return 0;
}

static void restarts(void) {
  SHOW(pipe(pipe_ends));
  handle(SIGUSR1, count, 0);
  pthread_t reader = start(read_a_byte, 0);
  for (; !word; usleep(200)) pthread_kill(reader, SIGUSR1);
  join(reader);

  handle(SIGUSR1, count, SA_RESTART);
  reader = start(read_a_byte, 0);
  for (handled = 0; handled < 3; usleep(200)) pthread_kill(reader, SIGUSR1);
  if (write(pipe_ends[1], "x", 1) == 1) join(reader);
}

static void timers(void) {
  handle(SIGALRM, count, SA_RESTART);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, 0);
  while (handled < 3) continue;
  SHOW(usleep(900000));
  setitimer(ITIMER_REAL, &(struct itimerval){}, 0);

  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  sigprocmask(SIG_BLOCK, &set, 0);
  timer_t timer;
  timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &timer);
  timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, 0);
  SHOW(sigwaitinfo(&set, 0));
}

static void say(void* text) { puts(text); }

static void* pause_for_ever(void* unused) {
  pthread_cleanup_push(say, "cleaned up");
  for (word = 1;;) pause();
  pthread_cleanup_pop(0);
  return 0;
}

static void cancel(void) {
  const pthread_t thread = start(pause_for_ever, 0);
  while (!word) usleep(500);
  pthread_cancel(thread);
  SHOW(join(thread) == (long)PTHREAD_CANCELED);
}

static void unsupported(void) {
  SHOW(fork());
  SHOW(syscall(SYS_io_setup, 0, 0));
  SHOW(syscall(9999));
}

int main(int argc, char** argv) {
  CASE(futexes);
  CASE(futex_races);
  CASE(robust);
  CASE(exit_under_threads);
  CASE(main_exits_first);
  CASE(affinity);
  CASE(clocks);
  CASE(waits);
  CASE(handlers);
  CASE(restarts);
  CASE(timers);
  CASE(cancel);
  CASE(unsupported);
}
