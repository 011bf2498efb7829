// The <threads.h> calls need wrappers of their own. glibc builds them on its pthread objects, but
// through internal calls that cannot be interposed.

#include <threads.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>

#include "traces/recorder/preload/libc.hpp"

namespace subutai::recorder {
namespace {

int to_c11(int error) {
  switch (error) {
    case 0:
      return thrd_success;
    case EBUSY:
      return thrd_busy;
    case ENOMEM:
      return thrd_nomem;
    case ETIMEDOUT:
      return thrd_timedout;
    default:
      return thrd_error;
  }
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* cond) { return reinterpret_cast<pthread_cond_t*>(cond); }

struct C11Start {
  thrd_start_t routine;
  void* argument;
};

void* run_c11_thread(void* memory) {
  const C11Start start = *static_cast<C11Start*>(memory);
  std::free(memory);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(static_cast<std::intptr_t>(start.routine(start.argument)));
}

}  // namespace

SUBUTAI_INTERPOSE int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  auto* start = static_cast<C11Start*>(std::malloc(sizeof(C11Start)));
  if (start == nullptr) return thrd_nomem;
  *start = {routine, argument};
  const int error = pthread_create(thread, nullptr, run_c11_thread, start);
  if (error != 0) std::free(start);
  return to_c11(error);
}
SUBUTAI_INTERPOSE int thrd_join(thrd_t thread, int* result) {
  void* value = nullptr;
  const int error = pthread_join(thread, &value);
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(value));
  return to_c11(error);
}
SUBUTAI_INTERPOSE int thrd_sleep(const timespec* time, timespec* left) {
  const int error = clock_nanosleep(CLOCK_REALTIME, 0, time, left);
  if (error == 0) return 0;
  return error == EINTR ? -1 : -2;
}
SUBUTAI_INTERPOSE void thrd_yield() { sched_yield(); }
SUBUTAI_INTERPOSE void call_once(once_flag* flag, void (*routine)()) {
  pthread_once(&flag->__data, routine);
}

SUBUTAI_INTERPOSE int mtx_lock(mtx_t* mutex) { return to_c11(pthread_mutex_lock(posix(mutex))); }
SUBUTAI_INTERPOSE int mtx_trylock(mtx_t* mutex) {
  return to_c11(pthread_mutex_trylock(posix(mutex)));
}
SUBUTAI_INTERPOSE int mtx_timedlock(mtx_t* mutex, const timespec* time) {
  return to_c11(pthread_mutex_timedlock(posix(mutex), time));
}
SUBUTAI_INTERPOSE int mtx_unlock(mtx_t* mutex) {
  return to_c11(pthread_mutex_unlock(posix(mutex)));
}
SUBUTAI_INTERPOSE void mtx_destroy(mtx_t* mutex) { pthread_mutex_destroy(posix(mutex)); }

SUBUTAI_INTERPOSE int cnd_wait(cnd_t* cond, mtx_t* mutex) {
  return to_c11(pthread_cond_wait(posix(cond), posix(mutex)));
}
SUBUTAI_INTERPOSE int cnd_timedwait(cnd_t* cond, mtx_t* mutex, const timespec* time) {
  return to_c11(pthread_cond_timedwait(posix(cond), posix(mutex), time));
}
SUBUTAI_INTERPOSE int cnd_signal(cnd_t* cond) { return to_c11(pthread_cond_signal(posix(cond))); }
SUBUTAI_INTERPOSE int cnd_broadcast(cnd_t* cond) {
  return to_c11(pthread_cond_broadcast(posix(cond)));
}
SUBUTAI_INTERPOSE void cnd_destroy(cnd_t* cond) { pthread_cond_destroy(posix(cond)); }

}  // namespace subutai::recorder
