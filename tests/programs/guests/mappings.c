// Maps, moves, protects and gives back memory.
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cases.h"
#include "show.h"

enum { page = 4096, writable = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS };

static sigjmp_buf escape;

static void escape_fault(int signal) { siglongjmp(escape, signal); }

static int signal_of_store(volatile char* address) {
  signal(SIGSEGV, escape_fault);
  signal(SIGBUS, escape_fault);
  const int raised = sigsetjmp(escape, 1);
  if (raised == 0) *address = 1;
  return raised;
}

static void zeros(void) {
  volatile char* pages = mmap(0, 3 * page, writable, anonymous, -1, 0);
  memset((char*)pages, 7, 3 * page);
  SHOW(madvise((char*)pages + page, page, MADV_DONTNEED));
  printf("%d %d %d\n", pages[page - 1], pages[page], pages[2 * page]);
  mmap((char*)pages, page, writable, anonymous | MAP_FIXED, -1, 0);
  SHOW(pages[5]);

  volatile char* heap = sbrk(4 * page);
  heap[3 * page] = 9;
  sbrk(-4 * page);
  sbrk(4 * page);
  SHOW(heap[3 * page]);
}

static void protections(void) {
  char* pages = mmap(0, 4 * page, writable, anonymous, -1, 0);
  memset(pages, 7, 4 * page);
  SHOW(mprotect(pages + page, page, PROT_READ));
  SHOW(munmap(pages + 2 * page, page));
  for (int n = 0; n < 4; ++n) SHOW(signal_of_store(pages + n * page));
  SHOW(pages[page]);
  SHOW(mprotect(pages + 1, page, PROT_READ));
  SHOW(mprotect(pages + 2 * page, page, PROT_READ));
  SHOW(mmap(0, 0, writable, anonymous, -1, 0));
  SHOW(write(1, pages + 2 * page, 1));
}

static void moves(void) {
  char* pages = mmap(0, 3 * page, writable, anonymous, -1, 0);
  strcpy(pages + page - 3, "across pages");
  SHOW(mremap(pages, 2 * page, 100 * page, 0));
  char* moved = mremap(pages, 2 * page, 100 * page, MREMAP_MAYMOVE);
  printf("%s %d\n", moved + page - 3, moved[99 * page]);
  SHOW(signal_of_store(pages));
  SHOW(mremap(moved, 100 * page, page, 0) == moved);
  SHOW(signal_of_store(moved + page));
}

static void files(void) {
  const int file = open("data", O_RDWR | O_CREAT, 0600);
  SHOW(write(file, "abcdef", 6));
  char* own = mmap(0, 2 * page, writable, MAP_PRIVATE, file, 0);
  char* shared = mmap(0, page, writable, MAP_SHARED, file, 0);
  own[0] = 'X';
  shared[1] = 'Y';
  SHOW(msync(shared, page, MS_SYNC));
  shared[2] = 'Z';
  SHOW(munmap(shared, page));
  char text[8] = "";
  SHOW(pread(file, text, 7, 0));
  printf("%s %s\n", own, text);
  SHOW(signal_of_store(own + page));
  SHOW(mmap(0, page, writable, MAP_SHARED, open("data", O_RDONLY), 0));
}

static void code(void) {
  unsigned* text = mmap(0, page, writable | PROT_EXEC, anonymous, -1, 0);
  for (unsigned value = 1; value <= 3; ++value) {
    text[0] = value << 20 | 0x513;  // li a0, value
    text[1] = 0x8067;               // ret
    __builtin___clear_cache((char*)text, (char*)(text + 2));
    SHOW(((int (*)(void))text)());
  }
}

static void reservation(void) {
  const size_t bytes = 1UL << 44;
  char* reserved = mmap(0, bytes, PROT_NONE, anonymous, -1, 0);
  SHOW(mprotect(reserved, bytes, writable));
  SHOW(signal_of_store(reserved + bytes / 2));
  SHOW(munmap(reserved, bytes));
}

int main(int argc, char** argv) {
  CASE(zeros);
  CASE(protections);
  CASE(moves);
  CASE(files);
  CASE(code);
  CASE(reservation);
}
