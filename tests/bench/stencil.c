// stencil THREADS SIDE SWEEPS: Jacobi sweeps over a square grid, with a band of rows for each
// thread and a barrier after each sweep.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long threads, side, sweeps;
static double* grids[2];
static pthread_barrier_t swept;

static void* relax(void* id) {
  const long width = side + 2;
  const long first = 1 + side * (long)id / threads;
  const long end = 1 + side * ((long)id + 1) / threads;
  for (long sweep = 0; sweep < sweeps; ++sweep) {
    const double* from = grids[sweep % 2];
    double* to = grids[1 - sweep % 2];
    for (long row = first; row < end; ++row) {
      for (long i = row * width + 1; i <= row * width + side; ++i) {
        to[i] = (from[i - 1] + from[i + 1] + from[i - width] + from[i + width]) / 4;
      }
    }
    pthread_barrier_wait(&swept);
  }
  return NULL;
}

int main(int argc, char** argv) {
  if (argc != 4) return fputs("usage: stencil THREADS SIDE SWEEPS\n", stderr), 2;
  threads = atol(argv[1]);
  side = atol(argv[2]);
  sweeps = atol(argv[3]);
  for (int grid = 0; grid < 2; ++grid) {
    grids[grid] = calloc((side + 2) * (side + 2), sizeof(double));
    for (long column = 0; column < side + 2; ++column) grids[grid][column] = 100;
  }

  pthread_t team[threads];
  pthread_barrier_init(&swept, NULL, threads);
  for (long id = 1; id < threads; ++id) pthread_create(&team[id], NULL, relax, (void*)id);
  relax(NULL);
  for (long id = 1; id < threads; ++id) pthread_join(team[id], NULL);
  printf("%.17g\n", grids[sweeps % 2][side + 2 + side / 2]);
  return 0;
}
