/* The worker of plugin_host.c. */
#include <pthread.h>
#include <unistd.h>

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
int done;

void* work(void* unused) {
  usleep(50000);
  pthread_mutex_lock(&lock);
  done = 1;
  pthread_cond_signal(&finished);
  pthread_mutex_unlock(&lock);
  return unused;
}
