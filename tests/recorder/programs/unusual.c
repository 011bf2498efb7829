/* Correct programs whose work or calls are easy to miss, or that leave a recorder little room. */
#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "team.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t permits;
static int pipe_ends[2];

static void* visit(void* unused) {
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  return unused;
}
static void tell(void) { CHECK(write(pipe_ends[1], "x", 1) == 1); }
static void listen_once(void) {
  char letter = 0;
  CHECK(read(pipe_ends[0], &letter, 1) == 1);
}
static void in_child(void (*routine)(void)) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    routine();
    exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* Like OpenMP's workers, these make no pthread call and never end. */
static void* work_and_idle(void* unused) {
  work_us(20000);
  tell();
  pause();
  return unused;
}
static void idle_workers(void) {
  for (int i = 0; i < 3; ++i) start(work_and_idle, NULL);
  work_us(20000);
  for (int i = 0; i < 3; ++i) listen_once();
}
static void idle_workers_at_quick_exit(void) {
  idle_workers();
  usleep(200000);
  _exit(0);
}
static void* work_and_wait(void* unused) {
  work_us(20000);
  sem_wait(&permits);
  return unused;
}
static void waiting_worker(void) {
  start(work_and_wait, NULL);
  usleep(40000);
}

static void post_after_work(union sigval unused) {
  (void)unused, work_us(30000);
  sem_post(&permits);
}
static void tell_after_work(union sigval unused) {
  (void)unused, work_us(30000);
  tell();
}
static void ring_soon(void (*routine)(union sigval)) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = routine};
  const struct itimerspec soon = {.it_value = {0, 20000000}};
  timer_t timer;
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  CHECK(timer_settime(timer, 0, &soon, NULL) == 0);
}
static void timer_thread(void) {
  ring_soon(post_after_work);
  sem_wait(&permits);
}
static void silent_timer_thread(void) {
  ring_soon(tell_after_work);
  listen_once();
}

static void work_in_handler(int signal) { (void)signal, work_us(40000); }
static void busy_signal_handler(void) {
  signal(SIGALRM, work_in_handler);
  ualarm(100000, 0);
  sleep(1);
}

static void* work_on_one_cpu(void* unused) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(sched_getcpu(), &cpus);
  CHECK(pthread_setaffinity_np(pthread_self(), sizeof cpus, &cpus) == 0);
  return unused;
}
static void affinity(void) { run_team(4, work_on_one_cpu); }

/* Computes for long with under 1 KiB of its stack left. */
static void* fill_stack(void* bytes_left) {
  volatile char buffer[(size_t)bytes_left - 900];
  const long long end = clock_us(CLOCK_THREAD_CPUTIME_ID) + 80000;
  for (size_t i = 1; i % 100000 != 0 || clock_us(CLOCK_THREAD_CPUTIME_ID) < end; ++i) {
    buffer[i % sizeof buffer] = (char)i;
  }
  return NULL;
}
static char* stack_bottom(void) {
  pthread_attr_t attributes;
  void* bottom = NULL;
  size_t bytes = 0;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  return bottom;
}
static void* compute_on_full_stack(void* unused) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return fill_stack((void*)((char*)&unused - stack_bottom()));
}
static void* call_on_full_stack(void* unused) {
  volatile char buffer[11000];
  memset((char*)buffer, 1, sizeof buffer);
  return visit(unused);
}
static void small_stack(void) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
  pthread_t thread;
  CHECK(pthread_create(&thread, &attributes, compute_on_full_stack, NULL) == 0);
  finish(thread);
  CHECK(pthread_create(&thread, &attributes, call_on_full_stack, NULL) == 0);
  finish(thread);
}

static pthread_once_t once = PTHREAD_ONCE_INIT;
static void initialize_slowly(void) {
  tell();
  sem_wait(&permits);
}
static void* run_once(void* unused) {
  pthread_once(&once, initialize_slowly);
  return unused;
}
static void run_once_again(void) { pthread_once(&once, tell); }
static void once_fork(void) {
  const pthread_t thread = start(run_once, NULL);
  listen_once();
  in_child(run_once_again);
  listen_once();
  sem_post(&permits);
  finish(thread);
}

static void* visit_often(void* unused) {
  for (int i = 0; i < 5000; ++i) visit(NULL);
  return unused;
}
static void many_calls(void) { run_team(2, visit_often); }
static void drop_root(void) { CHECK(geteuid() != 0 || setuid(65534) == 0); }
/* Root gives up its files and its rights. Every user gives up the descriptors. */
static void confine(void) {
  CHECK(geteuid() != 0 || chroot(".") == 0 || errno == EPERM);
  drop_root();
  closefrom(3);
  const struct rlimit none = {0, 0};
  CHECK(setrlimit(RLIMIT_NOFILE, &none) == 0);
}
static void confined(void) {
  confine();
  many_calls();
}
static void confined_child(void) {
  confine();
  in_child(many_calls);
}
static void work_and_call(void) {
  work_us(30000);
  run_team(2, visit);
}
static void unprivileged_child(void) {
  drop_root();
  in_child(work_and_call);
}

static void* reopen_often(void* unused) {
  const long long end = clock_us(CLOCK_MONOTONIC) + 200000;
  const int lowest = dup(0);
  while (clock_us(CLOCK_MONOTONIC) < end) CHECK(close(lowest) == 0 && dup(0) == lowest);
  return unused;
}
static void lowest_descriptor(void) {
  start(work_and_idle, NULL);
  finish(start(reopen_often, NULL));
}

/* Prints how many of the calls succeeded, which is for the C library to decide. */
static void odd_timeout(void) {
  static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
  const struct timespec odd = {time(NULL), 1500000000};
  for (int i = 0; i < 3; ++i) {
    CHECK(pthread_mutex_timedlock(&lock, &odd) == 0);
    CHECK(pthread_mutex_timedlock(&lock, &odd) == EINVAL);
    pthread_mutex_unlock(&lock);
  }
  const int reads = pthread_rwlock_timedrdlock(&table, &odd) == 0;
  if (reads) pthread_rwlock_unlock(&table);
  sem_post(&permits);
  const int waits = sem_timedwait(&permits, &odd) == 0;
  const pthread_t thread = start(visit, NULL);
  usleep(20000);
  if (pthread_timedjoin_np(thread, NULL, &odd) != 0) finish(thread);
  const struct timespec short_time = {0, 3000000};
  CHECK(clock_nanosleep(CLOCK_BOOTTIME, 0, &short_time, NULL) == 0);
  printf("%d %d\n", reads, waits);
}

int main(int argc, char** argv) {
  CHECK(pipe(pipe_ends) == 0 && sem_init(&permits, 0, 0) == 0);
  SCENARIO(idle_workers)
  SCENARIO(idle_workers_at_quick_exit)
  SCENARIO(waiting_worker)
  SCENARIO(timer_thread)
  SCENARIO(silent_timer_thread)
  SCENARIO(busy_signal_handler)
  SCENARIO(affinity)
  SCENARIO(small_stack)
  SCENARIO(once_fork)
  SCENARIO(confined)
  SCENARIO(confined_child)
  SCENARIO(unprivileged_child)
  SCENARIO(lowest_descriptor)
  SCENARIO(odd_timeout)
  return 98;
}
