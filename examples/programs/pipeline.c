// A pipeline of three stages, joined by bounded queues. One thread reads numbers, the workers count
// the steps that each takes to reach 1 by the Collatz rule, and the main thread keeps the longest.
// The stages wait for each other on condition variables. It has no marks for a region of interest;
// name a function instead, as you would in a program that you cannot change.
//
//   riscv64-linux-gnu-gcc -O2 -pthread pipeline.c -o pipeline
//   seq 1000 >numbers.txt
//   subutai-vp compare --set region.function=find_longest --stdin numbers.txt -- ./pipeline 8

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { capacity = 16, most_workers = 1024 };

struct Item {
  unsigned long number, steps;
};

struct Queue {
  pthread_mutex_t lock;
  pthread_cond_t has_room, has_items;
  struct Item items[capacity];
  long put, taken, producers;
};

#define EMPTY_QUEUE                      \
  {.lock = PTHREAD_MUTEX_INITIALIZER,    \
   .has_room = PTHREAD_COND_INITIALIZER, \
   .has_items = PTHREAD_COND_INITIALIZER}

static struct Queue to_count = EMPTY_QUEUE, counted = EMPTY_QUEUE;

static void put(struct Queue* queue, struct Item item) {
  pthread_mutex_lock(&queue->lock);
  while (queue->put - queue->taken == capacity) pthread_cond_wait(&queue->has_room, &queue->lock);
  queue->items[queue->put++ % capacity] = item;
  pthread_cond_signal(&queue->has_items);
  pthread_mutex_unlock(&queue->lock);
}

// False once the queue is empty and all its producers have left.
static bool take(struct Queue* queue, struct Item* item) {
  pthread_mutex_lock(&queue->lock);
  while (queue->put == queue->taken && queue->producers > 0)
    pthread_cond_wait(&queue->has_items, &queue->lock);
  const bool has_item = queue->put > queue->taken;
  if (has_item) {
    *item = queue->items[queue->taken++ % capacity];
    pthread_cond_signal(&queue->has_room);
  }
  pthread_mutex_unlock(&queue->lock);
  return has_item;
}

static void leave(struct Queue* queue) {
  pthread_mutex_lock(&queue->lock);
  if (--queue->producers == 0) pthread_cond_broadcast(&queue->has_items);
  pthread_mutex_unlock(&queue->lock);
}

static void* read_numbers(void* unused) {
  for (unsigned long number; scanf("%lu", &number) == 1;) put(&to_count, (struct Item){number, 0});
  leave(&to_count);
  return unused;
}

static void* count_steps(void* unused) {
  for (struct Item item; take(&to_count, &item); put(&counted, item)) {
    for (unsigned long n = item.number; n > 1; n = n % 2 ? 3 * n + 1 : n / 2) ++item.steps;
  }
  leave(&counted);
  return unused;
}

// A region needs a real function of this name, so the compiler must not inline or rename it.
__attribute__((noinline)) struct Item find_longest(void) {
  struct Item longest = {0, 0};
  for (struct Item item; take(&counted, &item);) {
    // The items come in any order, so a tie goes to the larger number.
    if (item.steps > longest.steps || (item.steps == longest.steps && item.number > longest.number))
      longest = item;
  }
  return longest;
}

int main(int argc, char** argv) {
  const long workers = argc > 1 ? atol(argv[1]) : 8;
  if (workers < 1 || workers > most_workers) {
    fprintf(stderr, "usage: pipeline [WORKERS] <NUMBERS, with 1 to %d workers\n", most_workers);
    return 2;
  }

  to_count.producers = 1;
  counted.producers = workers;
  pthread_t threads[most_workers + 1];
  for (long thread = 0; thread <= workers; ++thread) {
    if (pthread_create(&threads[thread], NULL, thread ? count_steps : read_numbers, NULL) == 0)
      continue;
    fprintf(stderr, "pipeline: cannot start thread %ld\n", thread);
    return 1;
  }
  const struct Item longest = find_longest();
  for (long thread = 0; thread <= workers; ++thread) pthread_join(threads[thread], NULL);
  printf("%lu takes %lu steps\n", longest.number, longest.steps);
  return 0;
}
