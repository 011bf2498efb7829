// Threads that wait for each other through pipes, event counters, poll, select and epoll.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#include "show.h"

static int ends[2], counter;
static char bytes[200000];

static void* write_all(void* unused) {
  long count = write(ends[1], bytes, sizeof bytes);
  close(ends[1]);
  return (void*)count;
}

static void* count_later(void* unused) {
  usleep(1000);
  eventfd_write(counter, 2);
  return NULL;
}

static pthread_t start(void* (*body)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, NULL);
  return thread;
}

static long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void note(int signal) { printf("signal %d\n", signal); }

static void long_write(void) {
  static char piece[30000];
  SHOW(pipe(ends));
  for (unsigned i = 0; i < sizeof bytes; i += 997) bytes[i] = i;
  pthread_t writer = start(write_all);
  long total = 0, wrong = 0;
  for (long count; (count = read(ends[0], piece, sizeof piece)) > 0; total += count)
    wrong += memcmp(piece, bytes + total, count) != 0;
  void* written;
  pthread_join(writer, &written);
  printf("wrote %ld, read %ld, wrong %ld\n", (long)written, total, wrong);
  struct pollfd entries[] = {{ends[0], POLLIN}, {ends[1], POLLIN}, {-1, POLLIN}};
  SHOW(poll(entries, 3, -1));
  printf("%x %x %x\n", entries[0].revents, entries[1].revents, entries[2].revents);
}

static void full_and_broken(void) {
  SHOW(pipe2(ends, O_NONBLOCK));
  SHOW(read(ends[0], bytes, 1));
  SHOW(lseek(ends[0], 0, SEEK_SET));
  SHOW(write(ends[1], bytes, sizeof bytes) == fcntl(ends[1], F_GETPIPE_SZ));
  SHOW(write(ends[1], bytes, 1));
  close(ends[0]);
  signal(SIGPIPE, note);
  SHOW(write(ends[1], bytes, 1));
}

static void waits(void) {
  counter = eventfd(0, EFD_SEMAPHORE);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(counter, &set);
  long begin = microseconds();
  SHOW(select(counter + 1, &set, NULL, NULL, &(struct timeval){0, 2000}));
  SHOW(FD_ISSET(counter, &set));
  SHOW(microseconds() - begin >= 2000);

  int epoll = epoll_create1(0);
  struct epoll_event wanted = {EPOLLIN | EPOLLET, {.u64 = 1L << 40}}, seen[2];
  SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, counter, &wanted));
  SHOW(epoll_ctl(epoll, EPOLL_CTL_ADD, counter, &wanted));
  pthread_t thread = start(count_later);
  SHOW(epoll_wait(epoll, seen, 2, -1));
  printf("%x %lx\n", seen[0].events, seen[0].data.u64);
  pthread_join(thread, NULL);
  SHOW(epoll_wait(epoll, seen, 2, 1));
  wanted.events = EPOLLIN;
  SHOW(epoll_ctl(epoll, EPOLL_CTL_MOD, counter, &wanted));
  SHOW(epoll_wait(epoll, seen, 2, 0) + epoll_wait(epoll, seen, 2, 0));
  wanted.events = EPOLLIN | EPOLLONESHOT;
  SHOW(epoll_ctl(epoll, EPOLL_CTL_MOD, counter, &wanted));
  SHOW(epoll_wait(epoll, seen, 2, 0) + epoll_wait(epoll, seen, 2, 0));
  eventfd_t value;
  SHOW(eventfd_read(counter, &value) ? -1 : (long)value);
  close(counter);
  SHOW(epoll_wait(epoll, seen, 2, 0));
}

static void unmasked_for_the_wait(void) {
  sigset_t blocked, none;
  sigemptyset(&none);
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  signal(SIGUSR1, note);
  sigprocmask(SIG_BLOCK, &blocked, NULL);
  raise(SIGUSR1);
  puts("pending");
  SHOW(ppoll(NULL, 0, NULL, &none));
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  SHOW(sigismember(&blocked, SIGUSR1));
}

int main(int argc, char** argv) {
  if (argc > 1) return pipe(ends) || read(ends[0], bytes, 1);  // Nobody will write.
  long_write();
  full_and_broken();
  waits();
  unmasked_for_the_wait();
}
