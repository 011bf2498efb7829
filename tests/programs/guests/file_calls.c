// Uses the calls on files, rightly and wrongly, in an empty folder but for "old", of 40,000 bytes.
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "show.h"

static char text[64];
static char* volatile wild = (char*)8;

static void offsets(void) {
  int file = open("a", O_RDWR | O_CREAT | O_EXCL, 0640);
  SHOW(open("a", O_RDWR | O_CREAT | O_EXCL, 0640));
  SHOW(write(file, "hello world", 11));
  SHOW(lseek(file, -5, SEEK_END));
  SHOW(lseek(file, -7, SEEK_CUR));
  SHOW(read(file, wild, 3));
  SHOW(read(file, text, sizeof text));
  SHOW(read(file, text, sizeof text));
  SHOW(pwrite(file, "J", 1, 0));
  SHOW(pread(file, text, 1, -1));
  struct iovec parts[] = {{text + 5, 3}, {NULL, 0}, {text + 8, 4}};
  SHOW(preadv(file, parts, 3, 0));
  puts(text);
  SHOW(writev(file, parts, 3));
  int copy = fcntl(file, F_DUPFD_CLOEXEC, 100);
  SHOW(fcntl(copy, F_GETFD));
  SHOW(lseek(copy, 2, SEEK_SET));
  SHOW(lseek(file, 0, SEEK_CUR));
  int waiting = 0;
  SHOW(ioctl(file, FIONREAD, &waiting) + waiting);
  SHOW(isatty(file));
  SHOW(fcntl(copy, F_SETFL, O_APPEND));
  SHOW(fcntl(file, F_GETFL) & (O_ACCMODE | O_APPEND));
  SHOW(write(file, "!", 1));
  SHOW(lseek(file, 0, SEEK_CUR));
  SHOW(dup3(file, file, 0));
  SHOW(close(copy));
  SHOW(close(copy));
  SHOW(write(open("a", O_RDONLY), "x", 1));
  SHOW(read(open("a", O_PATH), text, 1));
  SHOW(posix_fallocate(file, 10, 90));
  SHOW(posix_fadvise(file, 0, 0, POSIX_FADV_SEQUENTIAL));
  SHOW(fsync(file));
}

static void status(void) {
  struct stat plain;
  struct statx extended;
  struct statvfs system;
  SHOW(stat("a", &plain) + plain.st_mode);
  SHOW(chmod("a", 0600));
  SHOW(utimensat(AT_FDCWD, "a", (struct timespec[]){{1, 2}, {3, 4}}, 0));
  SHOW(stat("a", &plain));
  printf("%o %ld %ld %ld\n", plain.st_mode, plain.st_size, plain.st_atime, plain.st_mtim.tv_nsec);
  SHOW(statx(AT_FDCWD, "a", 0, STATX_BASIC_STATS, &extended));
  printf("%o %llu %lld %d\n", extended.stx_mode, extended.stx_size, extended.stx_mtime.tv_sec,
         extended.stx_ino == plain.st_ino);
  SHOW(statvfs(".", &system) + system.f_namemax);
  SHOW(access("a", R_OK | W_OK));
  SHOW(access("a", X_OK));
  SHOW(stat("a/", &plain));
  SHOW(stat("a/b", &plain));
  SHOW(stat("", &plain));
  SHOW(stat("none/../a", &plain));
}

static void names(void) {
  SHOW(mkdir("d", 0755) + mkdir("d/e/", 0755));
  SHOW(mkdir("d", 0755));
  SHOW(symlink("d/e", "link") + symlink("loop", "loop") + symlink("made", "dangling"));
  SHOW(readlink("link", text, 2));
  SHOW(readlink("a", text, 2));
  SHOW(open("loop", O_RDONLY));
  SHOW(open("link", O_RDONLY | O_NOFOLLOW));
  SHOW(close(creat("dangling", 0644)) + access("made", F_OK));
  SHOW(close(creat("link/../f", 0644)) + access("d/f", F_OK));
  SHOW(open("d", O_WRONLY));
  SHOW(open("a", O_DIRECTORY));
  SHOW(rename("d", "d/e/g"));
  SHOW(rename("a", "d"));
  SHOW(rename("d", "a"));
  SHOW(renameat2(AT_FDCWD, "a", AT_FDCWD, "made", RENAME_NOREPLACE));
  SHOW(rmdir("d"));
  SHOW(unlink("d"));
  int folder = open("d", O_DIRECTORY);
  SHOW(read(folder, text, 1));
  SHOW(rename("d", "moved"));
  SHOW(unlinkat(folder, "f", 0));
  SHOW(chdir("moved/e") + access("../../a", F_OK) + chdir("../.."));
  SHOW(getcwd(text, 1) ? 0 : -1);
  int kept = open("a", O_RDONLY);
  SHOW(rename("made", "a"));
  SHOW(read(kept, text, 5));

  struct dirent** entries;
  for (int i = 0, count = scandir(".", &entries, NULL, alphasort); i < count; ++i)
    printf("%s %d\n", entries[i]->d_name, entries[i]->d_type);
  SHOW(unlink("a") + unlink("link") + unlink("loop") + unlink("dangling"));
  SHOW(rmdir("moved/e") + rmdir("moved"));
}

// Writes and cuts at random, and checks the file against an array.
static int agrees_with_array(int file) {
  enum { most = 50000 };
  static char expected[most + 100], found[most + 100];
  memset(expected, 0, sizeof expected);
  long size = read(file, expected, most);
  for (int step = 0; step < 40; ++step) {
    long at = rand() % most;
    if (step % 3 == 2) {
      if (ftruncate(file, at) != 0) return 0;
      if (at < size) memset(expected + at, 0, size - at);
      size = at;
    } else {
      if (step % 2) at = at / 16384 * 16384 + (at < 49152 ? 16380 : 0);
      memset(expected + at, step + 1, 100);
      if (pwrite(file, expected + at, 100, at) != 100) return 0;
      if (at + 100 > size) size = at + 100;
    }
    if (step % 4 != 3) continue;
    if (pread(file, found, sizeof found, 0) != size || memcmp(found, expected, size)) return 0;
  }
  return 1;
}

int main(void) {
  umask(022);
  offsets();
  status();
  names();
  return !SHOW(agrees_with_array(open("old", O_RDWR))) ||
         !SHOW(agrees_with_array(memfd_create("memory", 0)));
}
