// Does what its arguments say, which come in pairs such as `cat FILE`.

#include <dirent.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void cat(const char* path) {
  FILE* file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
  if (file == NULL) printf("absent");
  for (int letter; file != NULL && (letter = getc(file)) != EOF;) putchar(letter);
}

static void list(const char* path) {
  DIR* folder = opendir(path);
  for (struct dirent* entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
    if (entry->d_name[0] != '.') printf("%s,", entry->d_name);
  }
}

int main(int argc, char** argv) {
  for (int at = 1; at + 1 < argc; at += 2) {
    const char* verb = argv[at];
    const char* word = argv[at + 1];
    if (strcmp(verb, "say") == 0) printf("%s", word);
    if (strcmp(verb, "env") == 0) printf("%s", getenv(word));
    if (strcmp(verb, "cat") == 0) cat(word);
    if (strcmp(verb, "cat-env") == 0) cat(getenv(word));
    if (strcmp(verb, "list") == 0) list(word);
    if (strcmp(verb, "append") == 0) {
      FILE* file = fopen(word, "a");
      fputs("+", file);
      fclose(file);
    }
    if (strcmp(verb, "cores") == 0) printf("%ld", sysconf(_SC_NPROCESSORS_ONLN));
    if (strcmp(verb, "store-at") == 0) *(volatile int*)atol(word) = 1;
    if (strcmp(verb, "wait-for") == 0) {
      sem_t never_posted;
      sem_init(&never_posted, 0, 0);
      sem_wait(&never_posted);
    }
    if (strcmp(verb, "exit") == 0) {
      fprintf(stderr, "giving up\n");
      return atoi(word);
    }
    putchar(' ');
  }
  return 0;
}
