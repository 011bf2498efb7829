// Prints what differs from run to run on a real machine: addresses, clocks, identifiers, random
// bytes, the environment, and the order in which threads take a mutex.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void* report(void* unused) {
  for (int turn = 0; turn < 3; ++turn) {
    struct timespec now;
    pthread_mutex_lock(&mutex);
    clock_gettime(CLOCK_REALTIME, &now);
    printf("thread %d at %ld.%09ld with %p\n", gettid(), now.tv_sec, now.tv_nsec, malloc(100));
    pthread_mutex_unlock(&mutex);
  }
  return NULL;
}

int main(int argc, char** argv) {
  unsigned long drawn = 0;
  if (getrandom(&drawn, sizeof drawn, 0) != sizeof drawn) return 1;
  printf("%s: process %d, user %d, stack %p, code %p, library %p, random %lx %lx\n", argv[0],
         getpid(), getuid(), &drawn, main, stdout, drawn, *(unsigned long*)getauxval(AT_RANDOM));
  for (char** entry = environ; *entry; ++entry) puts(*entry);

  pthread_t team[8];
  for (int id = 0; id < 8; ++id) pthread_create(&team[id], NULL, report, NULL);
  for (int id = 0; id < 8; ++id) pthread_join(team[id], NULL);
  return 0;
}
