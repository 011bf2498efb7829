// Makes system calls on memory, signals, time and scheduling with corner values as arguments. It
// leaves out those on files, and values that could hit its own memory or make it wait.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define ANY_OF(values) values[random() % (sizeof values / sizeof *values)]

enum { page = 4096, futex = 98 };

static const long calls[] = {96,  98,  99,  100, 102, 103, 107, 108, 110, 111, 113, 114, 118, 119,
                             121, 122, 123, 132, 134, 136, 148, 153, 160, 163, 165, 167, 168, 169,
                             179, 215, 216, 222, 226, 227, 228, 233, 258, 261, 283, 293, 511, -1};
static const long area = 0x100000000;

int main(int argc, char** argv) {
  const long values[] = {
      0,        0,        1,        2,    3,    4,        5,           8,
      0x32,     page,     3 * page, area, area, area + 4, area + page, area + 2 * page - 1,
      1L << 47, 1L << 63, -page,    -1};
  srandom(atoi(argv[1]));
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, 0);
  for (int round = 0; round < 20000; ++round) {
    if (round % 16 == 0) {
      long* words = mmap((void*)area, 2 * page, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
      for (int n = 0; n < 8; ++n) words[n] = ANY_OF(values);
    }
    const long call = ANY_OF(calls), first = ANY_OF(values), second = ANY_OF(values);
    const int waits = call == futex && (second & 0x7f) == 0;
    const int takes_own_memory = call >= 215 && call <= 233 && first < area && second > 3 * page;
    if (!waits && !takes_own_memory)
      syscall(call, first, second, ANY_OF(values), ANY_OF(values), ANY_OF(values), ANY_OF(values));
  }
  puts("survived");
}
