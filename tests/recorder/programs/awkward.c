/* Programs that do what a recorder would rather they did not. */
#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "team.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t step;
static sem_t permits;
static volatile int flag;
static int pipe_ends[2];

static void* visit(void* unused) {
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void* raise_flag_late(void* unused) {
  work_us(150000);
  visit(NULL);
  flag = 1;
  syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1);
  return unused;
}
static void spin(void) {
  const pthread_t thread = start(raise_flag_late, NULL);
  while (flag == 0) continue;
  finish(thread);
}
static void spin_yielding(void) {
  const pthread_t thread = start(raise_flag_late, NULL);
  while (flag == 0) sched_yield();
  finish(thread);
}
static void raw_futex(void) {
  const pthread_t thread = start(raise_flag_late, NULL);
  while (flag == 0) syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, NULL);
  finish(thread);
}

static void* compute_long(void* unused) {
  const long long end = clock_us(CLOCK_THREAD_CPUTIME_ID) + 100000;
  for (volatile long i = 1; i % 1000000 != 0 || clock_us(CLOCK_THREAD_CPUTIME_ID) < end; ++i) {
  }
  return unused;
}
static void long_compute(void) { run_team(2, compute_long); }

static void* write_pipe(void* unused) {
  visit(NULL);
  CHECK(write(pipe_ends[1], "x", 1) == 1);
  return unused;
}
static void blocking_read(void) {
  char letter = 0;
  CHECK(pipe(pipe_ends) == 0);
  const pthread_t thread = start(write_pipe, NULL);
  CHECK(read(pipe_ends[0], &letter, 1) == 1 && letter == 'x');
  finish(thread);
}

static void unlock(void* mutex) { CHECK(pthread_mutex_unlock(mutex) == 0); }
static void* wait_for_ever(void* kind) {
  static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  if ((long)kind == 0) {
    pthread_mutex_lock(&checked);
    pthread_cleanup_push(unlock, &checked);
    while (flag == 0) pthread_cond_wait(&changed, &checked);
    pthread_cleanup_pop(1);
  }
  if ((long)kind == 1) sem_wait(&permits);
  if ((long)kind == 2) sleep(3600);
  if ((long)kind == 3) pthread_barrier_wait(&step);
  if ((long)kind == 4) pthread_mutex_lock(&lock);
  if ((long)kind == 5) finish(start_with(wait_for_ever, 1));
  return NULL;
}
static void cancel(void) {
  sem_init(&permits, 0, 0);
  for (long i = 0; i < 6; ++i) {
    const pthread_t thread = start_with(wait_for_ever, i % 3);
    if (i < 3) usleep(1000);
    CHECK(pthread_cancel(thread) == 0 && finish(thread) == PTHREAD_CANCELED);
  }
}

static void leave_threads_waiting(void) {
  sem_init(&permits, 0, 0);
  pthread_barrier_init(&step, NULL, 2);
  run_team(2, visit);
  pthread_mutex_lock(&lock);
  for (long kind = 0; kind < 6; ++kind) start_with(wait_for_ever, kind);
  usleep(20000);
}
static void early_exit(void) {
  leave_threads_waiting();
  exit(42);
}
static void crash(void) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  leave_threads_waiting();
  raise(SIGSEGV);
}
static void killed(void) {
  leave_threads_waiting();
  raise(SIGKILL);
}
static void wait_to_be_stopped(void) {
  leave_threads_waiting();
  puts("waiting");
  fflush(stdout);
  pause();
}

static void* outlive_main(void* unused) {
  pthread_key_t key;
  pthread_key_create(&key, (void (*)(void*))(void (*)(void))visit);
  pthread_setspecific(key, &key);
  usleep(2000);
  puts("last");
  pthread_exit(unused);
}
static void detach(void) {
  CHECK(pthread_detach(start(outlive_main, NULL)) == 0);
  pthread_exit(NULL);
}

static pthread_t main_thread;
static sigjmp_buf before_sleep;
static void post(int signal) { (void)signal, sem_post(&permits); }
static void jump(int signal) { siglongjmp(before_sleep, signal); }
static void* pester_main(void* unused) {
  while (flag == 0) {
    usleep(2000);
    pthread_kill(main_thread, SIGUSR1);
  }
  return unused;
}
static void signal_handler(void) {
  sem_init(&permits, 0, 0);
  signal(SIGUSR1, post);
  main_thread = pthread_self();
  const pthread_t thread = start(pester_main, NULL);
  while (sem_wait(&permits) != 0) CHECK(errno == EINTR);
  CHECK(sleep(3600) > 3000);
  flag = 1;
  finish(thread);
}
static void jump_out_of_sleep(void) {
  if (sigsetjmp(before_sleep, 1) == 0) {
    signal(SIGALRM, jump);
    ualarm(100000, 0);
    sleep(3600);
  }
  run_team(2, visit);
}

static void* unlock_for_main(void* unused) {
  pthread_mutex_unlock(&lock);
  return visit(unused);
}
static void foreign_unlock(void) {
  pthread_mutex_lock(&lock);
  finish(start(unlock_for_main, NULL));
  visit(NULL);
}

static void* use_table(void* writes) {
  CHECK((writes != NULL ? pthread_rwlock_wrlock(&table) : pthread_rwlock_rdlock(&table)) == 0);
  pthread_rwlock_unlock(&table);
  return NULL;
}
/* Ends only because glibc lets the second reader pass the writer. */
static void overtaking_reader(void) {
  pthread_rwlock_rdlock(&table);
  const pthread_t writer = start(use_table, &table);
  usleep(5000);
  finish(start(use_table, NULL));
  pthread_rwlock_unlock(&table);
  finish(writer);
}

static void* meet(void* unused) {
  pthread_barrier_wait(&step);
  return unused;
}
static void changing_teams(void) {
  pthread_barrier_init(&step, NULL, 2);
  run_team(6, meet);
}

/* The child has a team of three while the parent's thread waits, and does the most work. */
static void forks(void) {
  sem_t* done = mmap(NULL, sizeof *done, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  sem_init(done, 1, 0);
  pthread_mutex_lock(&lock);
  const pthread_t thread = start(visit, NULL);
  const pid_t child = fork();
  if (child == 0) {
    pthread_mutex_unlock(&lock);
    work_us(100000);
    run_team(3, visit);
    _exit(sem_post(done) + 5);
  }
  int status = 0;
  CHECK(sem_wait(done) == 0 && waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
  pthread_mutex_unlock(&lock);
  finish(thread);
}

static void execs(void) {
  visit(NULL);
  CHECK(execl("/proc/self/exe", "awkward", "changing_teams", NULL) == 0);
}

static void* visit_often(void* unused) {
  for (int i = 0; i < 10000; ++i) visit(NULL);
  return unused;
}
static void many_calls(void) { run_team(2, visit_often); }
/* A log is held to the limit that its process starts with. */
static void small_file_limit(void) {
  const struct rlimit limit = {600000, 600000};
  setrlimit(RLIMIT_FSIZE, &limit);
  CHECK(execl("/proc/self/exe", "awkward", "many_calls", NULL) == 0);
}

int main(int argc, char** argv) {
  SCENARIO(spin)
  SCENARIO(spin_yielding)
  SCENARIO(raw_futex)
  SCENARIO(long_compute)
  SCENARIO(blocking_read)
  SCENARIO(cancel)
  SCENARIO(early_exit)
  SCENARIO(crash)
  SCENARIO(killed)
  SCENARIO(wait_to_be_stopped)
  SCENARIO(detach)
  SCENARIO(signal_handler)
  SCENARIO(jump_out_of_sleep)
  SCENARIO(foreign_unlock)
  SCENARIO(overtaking_reader)
  SCENARIO(changing_teams)
  SCENARIO(forks)
  SCENARIO(execs)
  SCENARIO(many_calls)
  SCENARIO(small_file_limit)
  return 98;
}
