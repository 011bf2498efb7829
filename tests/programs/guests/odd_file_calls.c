// Makes calls on files with extreme arguments. Every path stays inside the working folder.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// A letter for each argument: descriptor, path, buffer, number, a small size, or no time.
static const struct {
  long number;
  const char* arguments;
} calls[] = {{SYS_openat, "dpnn"},      {SYS_openat, "dpnn"},     {SYS_close, "d"},
             {SYS_read, "dbs"},         {SYS_write, "dbs"},       {SYS_pread64, "dbsn"},
             {SYS_pwrite64, "dbsn"},    {SYS_writev, "dbn"},      {SYS_lseek, "dnn"},
             {SYS_ftruncate, "dn"},     {SYS_fallocate, "dnnn"},  {SYS_getdents64, "dbs"},
             {SYS_fcntl, "dnn"},        {SYS_ioctl, "dnb"},       {SYS_dup, "d"},
             {SYS_mkdirat, "dpn"},      {SYS_unlinkat, "dpn"},    {SYS_symlinkat, "pdp"},
             {SYS_renameat2, "dpdpn"},  {SYS_readlinkat, "dpbn"}, {SYS_statx, "dpnnb"},
             {SYS_fchmod, "dn"},        {SYS_utimensat, "dpbn"},  {SYS_fchdir, "d"},
             {SYS_pipe2, "bn"},         {SYS_eventfd2, "nn"},     {SYS_epoll_create1, "n"},
             {SYS_epoll_ctl, "dndb"},   {SYS_ppoll, "bnt"},       {SYS_pselect6, "nbbbt"},
             {SYS_epoll_pwait2, "dbnt"}};

static long buffer[4096];
static const struct timespec no_time;

#define ANY(...) ((const long[]){__VA_ARGS__}[rand() % (sizeof((long[]){__VA_ARGS__}) / 8)])

static long argument(char kind) {
  if (kind == 'd') return rand() % 2 ? 3 + rand() % 8 : ANY(AT_FDCWD, AT_FDCWD, -1, 1024);
  if (kind == 'p')
    return ANY((long)"a", (long)"b", (long)"a/b", (long)"b/", (long)".", (long)"", 8);
  if (kind == 'b') return ANY((long)buffer, (long)buffer, (long)buffer + 1, 0, -1);
  if (kind == 's') return ANY(0, 1, 8, 5000, -1);
  if (kind == 't') return (long)&no_time;
  return ANY(0, 0, 0, 1, 2, 3, 0102, 01102, 0x200, 70000, -1, 1L << 62, 0x7fffffffffffffff);
}

int main(void) {
  signal(SIGPIPE, SIG_IGN);
  int succeeded = 0;
  for (int step = 0; step < 5000; ++step) {
    int row = rand() % (sizeof calls / sizeof *calls);
    long a[6] = {0};
    for (int i = 0; calls[row].arguments[i]; ++i) a[i] = argument(calls[row].arguments[i]);
    if (calls[row].arguments[0] == 'd') fcntl(a[0], F_SETFL, O_NONBLOCK);
    succeeded += syscall(calls[row].number, a[0], a[1], a[2], a[3], a[4], a[5]) >= 0;
    if (step % 50 == 0) close(3 + rand() % 8);
  }
  printf("%d\n", succeeded);
}
