// openmp_waiting MICROSECONDS: the main thread sleeps while the others wait for it at a barrier.

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
#pragma omp parallel num_threads(4)
  {
    if (omp_get_thread_num() == 0) usleep(atoi(argv[1]));
#pragma omp barrier
    asm volatile("");
  }
}
