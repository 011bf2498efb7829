// k-means clustering with OpenMP. In each round the threads share out the points, merge their
// sums in a critical section, and wait while one of them moves the centres. OpenMP starts a thread
// for each simulated core, unless OMP_NUM_THREADS says otherwise.
//
//   riscv64-linux-gnu-gcc -O2 -fopenmp kmeans.c -o kmeans
//   subutai-vp compare --env OMP_NUM_THREADS=16 -- ./kmeans

#include <stdio.h>

#include "subutai_roi.h"

enum { point_count = 4096, cluster_count = 4, rounds = 5 };

struct Point {
  long x, y;
};

struct Sum {
  long x, y, points;
};

static struct Point points[point_count], centres[cluster_count];
static struct Sum sums[cluster_count];

// Four square clouds. A point depends on its number alone, so any thread may make it.
static struct Point make_point(long number) {
  const unsigned long noise = number * 0x9e3779b97f4a7c15UL;
  return (struct Point){number % 2 * 1000 + (noise >> 55),
                        number / 2 % 2 * 1000 + (noise >> 30) % 512};
}

static long squared_distance(struct Point a, struct Point b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static int nearest_centre(struct Point point) {
  int nearest = 0;
  for (int cluster = 1; cluster < cluster_count; ++cluster) {
    if (squared_distance(point, centres[cluster]) < squared_distance(point, centres[nearest]))
      nearest = cluster;
  }
  return nearest;
}

static void add(struct Sum* to, struct Sum more) {
  *to = (struct Sum){to->x + more.x, to->y + more.y, to->points + more.points};
}

static void move_centres(void) {
  for (int cluster = 0; cluster < cluster_count; ++cluster) {
    const struct Sum sum = sums[cluster];
    if (sum.points > 0) centres[cluster] = (struct Point){sum.x / sum.points, sum.y / sum.points};
    sums[cluster] = (struct Sum){0};
  }
}

// Every thread of the team calls this.
static void do_round(void) {
  // Sums of its own keep a thread out of the critical section until it has done all its points.
  struct Sum own[cluster_count] = {0};
#pragma omp for schedule(static) nowait
  for (long number = 0; number < point_count; ++number) {
    const struct Point point = points[number];
    add(&own[nearest_centre(point)], (struct Sum){point.x, point.y, 1});
  }
#pragma omp critical(merge)
  for (int cluster = 0; cluster < cluster_count; ++cluster) add(&sums[cluster], own[cluster]);
#pragma omp barrier
#pragma omp single
  move_centres();
}

int main(void) {
  for (int cluster = 0; cluster < cluster_count; ++cluster) centres[cluster] = make_point(cluster);

#pragma omp parallel
  {
    // With the same schedule here and in the rounds, a thread finds its points in its own cache.
#pragma omp for schedule(static)
    for (long number = 0; number < point_count; ++number) points[number] = make_point(number);
#pragma omp master
    subutai_roi_begin();
    for (int round = 0; round < rounds; ++round) do_round();
#pragma omp master
    subutai_roi_end();
  }

  for (int cluster = 0; cluster < cluster_count; ++cluster)
    printf("centre %d: %ld, %ld\n", cluster, centres[cluster].x, centres[cluster].y);
  return 0;
}
