#pragma once

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <limits>

#include "traces/recorder/preload/libc.hpp"

// The library runs inside the program's allocator, signal handlers and cancelled threads. So it
// takes memory from the kernel, and makes its system calls by number. The named functions may be
// cancellation points, or be replaced by ones that call back in, as tcmalloc replaces mmap.

namespace subutai::recorder {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds microsecond = 1'000;
inline constexpr Nanoseconds millisecond = 1'000'000;
inline constexpr Nanoseconds second = 1'000'000'000;
inline constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

inline bool is_valid(const timespec& time) { return time.tv_nsec >= 0 && time.tv_nsec < second; }

/// Stops at about 200 years, so that adding a clock to it cannot overflow.
inline Nanoseconds to_nanoseconds(const timespec& time) {
  constexpr Nanoseconds limit = never / 4 * 3 / second;
  if (time.tv_sec < 0) return 0;
  return (time.tv_sec < limit ? time.tv_sec : limit) * second + time.tv_nsec;
}

inline timespec to_timespec(Nanoseconds time) { return {time / second, time % second}; }

inline Nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  libc().syscall(SYS_clock_gettime, clock, &time);
  return to_nanoseconds(time);
}

using Futex = std::atomic<std::uint32_t>;

/// Sleeps while `word` is `value`, until a time on the monotonic clock. Returns 0 or an errno.
inline int futex_wait(Futex& word, std::uint32_t value, Nanoseconds until = never) {
  const timespec time = to_timespec(until);
  const long result = libc().syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, value,
                                     until == never ? nullptr : &time, nullptr, ~0U);
  return result == 0 ? 0 : errno;
}

inline void futex_wake(Futex& word) { libc().syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

/// The smallest size that a page can have.
inline constexpr std::size_t page_bytes = 4096;

/// The result of a system call that maps memory, or null if it failed.
inline void* as_mapping(long result) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return result == -1 ? nullptr : reinterpret_cast<void*>(result);
}

/// Zeroed memory, or null.
inline void* map_memory(std::size_t bytes) {
  return as_mapping(libc().syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L));
}

inline void unmap_memory(void* memory, std::size_t bytes) {
  libc().syscall(SYS_munmap, memory, bytes);
}

inline int open_file(const char* path, int flags) {
  return static_cast<int>(libc().syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600));
}

inline void close_file(int file) { libc().syscall(SYS_close, file); }

/// A lock that keeps signals from its holder, so that a handler may always take it.
class SignalSafeLock {
 public:
  void lock() {
    const std::uint64_t all = ~std::uint64_t{0};
    std::uint64_t before = 0;
    libc().syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    std::uint32_t seen = Free;
    if (!word_.compare_exchange_strong(seen, Held)) {
      while (word_.exchange(Contended) != Free) futex_wait(word_, Contended);
    }
    holders_mask_ = before;
  }

  /// Runs `then` between releasing the lock and letting signals in.
  template <class Action>
  void unlock(Action then) {
    const std::uint64_t mask = holders_mask_;
    if (word_.exchange(Free) == Contended) futex_wake(word_);
    then();
    libc().syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
  }

 private:
  enum : std::uint32_t { Free, Held, Contended };
  Futex word_{Free};
  std::uint64_t holders_mask_ = 0;
};

}  // namespace subutai::recorder
