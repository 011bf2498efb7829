#include "traces/recorder/preload/libc.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstring>

namespace subutai::recorder {
namespace {

Libc functions;
std::atomic<bool> functions_found;

void* find_next(const char* name) {
#ifdef __x86_64__
  // The version is named, because condition functions have two here and dlsym may pick the one from
  // before 2003.
  if (std::strncmp(name, "pthread_cond_", 13) == 0 && std::strstr(name, "clockwait") == nullptr) {
    return dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  }
#endif
  return dlsym(RTLD_NEXT, name);
}

/// Finds the offset of a condition's flags. Choosing the monotonic clock sets one of them, in a
/// condition that is otherwise all zeros.
std::size_t find_condition_flags() {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_t probe{};
  functions.pthread_cond_init(&probe, &attributes);
  std::size_t offset = 0;
  while (offset + 1 < sizeof probe && probe.__size[offset] == 0) ++offset;
  return offset;
}

}  // namespace

const Libc& libc() {
  // A look-up that succeeds neither allocates nor takes a public lock, so it cannot call back in.
  if (!functions_found.load(std::memory_order_acquire)) [[unlikely]] {
#define SUBUTAI_FIND(name) \
  functions.name = reinterpret_cast<decltype(Libc::name)>(find_next(#name));
    SUBUTAI_LIBC_FUNCTIONS(SUBUTAI_FIND)
#undef SUBUTAI_FIND
    functions.condition_flags_offset = find_condition_flags();
    functions_found.store(true, std::memory_order_release);
  }
  return functions;
}

pthread_once_t running_once_value() {
  __attribute__((tls_model("initial-exec"))) static constinit thread_local struct {
    pthread_once_t* flag;
    pthread_once_t value;
  } probe{};
  pthread_once_t flag = PTHREAD_ONCE_INIT;
  probe.flag = &flag;
  libc().pthread_once(&flag, [] { probe.value = *probe.flag; });
  probe.flag = nullptr;
  return probe.value;
}

}  // namespace subutai::recorder
