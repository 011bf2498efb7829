/* Waits for a signal from the plug-in that its second argument names. A name without a slash is
 * found only by this program's own search path. */
#include <dlfcn.h>

#include "team.h"

static void* load(const char* how, const char* file) {
  if (strcmp(how, "namespace") == 0) return dlmopen(LM_ID_NEWLM, file, RTLD_LAZY);
  return dlopen(file, RTLD_LAZY | (strcmp(how, "deep") == 0 ? RTLD_DEEPBIND : 0));
}

int main(int argc, char** argv) {
  CHECK(argc == 3);
  void* plugin = load(argv[1], argv[2]);
  CHECK(plugin != NULL && dlerror() == NULL);
  pthread_mutex_t* lock = dlsym(plugin, "lock");
  const int* done = dlsym(plugin, "done");
  void* (*work)(void*) = NULL;
  *(void**)&work = dlsym(plugin, "work");

  pthread_mutex_lock(lock);
  const pthread_t thread = start(work, NULL);
  while (*done == 0) pthread_cond_wait(dlsym(plugin, "finished"), lock);
  pthread_mutex_unlock(lock);
  finish(thread);
  return 0;
}
