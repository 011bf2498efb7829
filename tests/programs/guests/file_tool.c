// Carries out its arguments in turn, each a verb and a path, as in: cat a ls . rm a
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "show.h"

static char buffer[1 << 16];

static int cat(const char* path) {
  int file = open(path, O_RDONLY);
  if (file < 0) return -1;
  for (long count; (count = read(file, buffer, sizeof buffer)) > 0;)
    fwrite(buffer, 1, count, stdout);
  return 0;
}

static int head(const char* path) {
  long word = 0;
  return read(open(path, O_RDONLY), &word, sizeof word) < 0 ? -1 : printf("%lx\n", word);
}

static int list(const char* path) {
  DIR* folder = opendir(path);
  if (!folder) return -1;
  for (struct dirent* entry; (entry = readdir(folder));) printf("%s ", entry->d_name);
  return puts("");
}

static int status(const char* path) {
  struct stat s;
  if (stat(path, &s) != 0) return -1;
  return printf("%lu %o %u %ld %ld\n", s.st_ino, s.st_mode, s.st_uid, s.st_size, s.st_mtime);
}

static int real(const char* path) { return realpath(path, buffer) ? puts(buffer) : -1; }
static int cat_real(const char* path) { return realpath(path, buffer) ? cat(buffer) : -1; }
static int move(const char* path) { return rename(path, "moved"); }
static int publish(const char* path) { return chmod(path, 0666); }

static int append(const char* path) {
  int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
  return file < 0 || write(file, "abc", 3) != 3 ? -1 : close(file);
}

static int flood(const char* path) {
  int file = creat(path, 0644);
  for (int i = 0; i < 1000; ++i) {
    if (write(file, buffer, sizeof buffer) < 0) return -1;
  }
  return 0;
}

static const struct {
  const char* name;
  int (*run)(const char* path);
} verbs[] = {{"cat", cat},       {"head", head},        {"ls", list},        {"stat", status},
             {"real", real},     {"catreal", cat_real}, {"mv", move},        {"rm", remove},
             {"append", append}, {"flood", flood},      {"publish", publish}};

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    for (unsigned v = 0; v < sizeof verbs / sizeof *verbs; ++v) {
      if (!strcmp(argv[i], verbs[v].name) && verbs[v].run(argv[i + 1]) < 0) show(argv[i + 1], -1);
    }
  }
}
