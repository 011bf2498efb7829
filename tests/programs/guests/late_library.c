#include <pthread.h>

pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

void use_library_lock(void) {
  pthread_mutex_lock(&library_lock);
  pthread_mutex_unlock(&library_lock);
}

void set_in_task(int* flag) {
#pragma omp task
  *flag = 1;
}
