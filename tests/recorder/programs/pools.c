/* Programs that cannot deadlock, and in which any worker may take any job. */
#include <semaphore.h>

#include "team.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int items, done;

static void* consume(void* unused) {
  for (;;) {
    pthread_mutex_lock(&lock);
    while (!items && !done) pthread_cond_wait(&changed, &lock);
    const int took = items > 0;
    items -= took;
    pthread_mutex_unlock(&lock);
    if (!took) return unused;
    work_us(40);
  }
}

/* 63 consumers and 2520 items. */
static void thread_pool(void) {
  pthread_t pool[63];
  for (int i = 0; i < 63; ++i) pool[i] = start(consume, NULL);
  for (int i = 0; i < 2520; ++i) {
    for (volatile int step = 0; step < 200; ++step) continue;
    pthread_mutex_lock(&lock);
    ++items;
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&changed);
  }
  pthread_mutex_lock(&lock);
  done = 1;
  pthread_mutex_unlock(&lock);
  pthread_cond_broadcast(&changed);
  for (int i = 0; i < 63; ++i) finish(pool[i]);
}

static sem_t jobs, answers, console;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static unsigned seed;

/* Takes the table, the console and the mutex in that order, and each only now and then. */
static void do_random_job(unsigned* state) {
  const int choice = rand_r(state);
  if (choice & 1) (choice & 2 ? pthread_rwlock_rdlock : pthread_rwlock_wrlock)(&table);
  if (choice & 4) sem_wait(&console);
  work_us(rand_r(state) % 10);
  if (choice & 8) {
    pthread_mutex_lock(&lock);
    ++items;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
  }
  if (choice & 4) sem_post(&console);
  if (choice & 1) pthread_rwlock_unlock(&table);
  if (!(choice & 8)) sem_post(&answers);
}

static void* take_jobs(void* number) {
  unsigned state = seed * 100 + (unsigned)(long)number;
  for (sem_wait(&jobs); !done; sem_wait(&jobs)) do_random_job(&state);
  return NULL;
}

static void* forward_items(void* unused) {
  pthread_mutex_lock(&lock);
  while (!done) {
    for (; items > 0; --items) sem_post(&answers);
    pthread_cond_wait(&changed, &lock);
  }
  pthread_mutex_unlock(&lock);
  return unused;
}

/* Four workers take jobs by semaphore, and answer by semaphore or through two more threads. */
static void semaphore_pool(void) {
  sem_init(&jobs, 0, 0);
  sem_init(&answers, 0, 0);
  sem_init(&console, 0, 1);
  pthread_t pool[6];
  for (long i = 0; i < 6; ++i) pool[i] = start_with(i < 4 ? take_jobs : forward_items, i);
  for (int round = 0; round < 20; ++round) {
    for (int job = 0; job < 6; ++job) sem_post(&jobs);
    for (int job = 0; job < 6; ++job) sem_wait(&answers);
  }
  pthread_mutex_lock(&lock);
  done = 1;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  for (int i = 0; i < 4; ++i) sem_post(&jobs);
  for (int i = 0; i < 6; ++i) finish(pool[i]);
}

static void* poll_or_work(void* number) {
  if (number == NULL) work_us(1000);
  for (int seen = 0; !seen;) {
    pthread_mutex_lock(&lock);
    seen = done |= number == NULL;
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}
static void polling(void) { run_team(4, poll_or_work); }

static void* count(void* unused) {
  for (int i = 0; i < 2000; ++i) {
    pthread_mutex_lock(&lock);
    ++items;
    pthread_mutex_unlock(&lock);
  }
  return unused;
}
static void counting(void) { run_team(4, count); }

static void* meet_often(void* number) {
  for (int phase = 0; phase < 10; ++phase) {
    work_us((long)number == phase % 4 ? 300 : 10);
    pthread_mutex_lock(&lock);
    if (++items % 4 == 0) pthread_cond_broadcast(&changed);
    while (items / 4 == phase) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}
static void condition_barrier(void) { run_team(4, meet_often); }

int main(int argc, char** argv) {
  if (argc > 2) seed = (unsigned)strtoul(argv[2], NULL, 10);
  SCENARIO(thread_pool)
  SCENARIO(semaphore_pool)
  SCENARIO(polling)
  SCENARIO(counting)
  SCENARIO(condition_barrier)
  return 98;
}
