#pragma once

#include <deque>
#include <vector>

#include "sw_stack/kernel/thread.hpp"

namespace subutai::guest {

/// Thread-local storage. References stay valid when daemons are started later.
template <class T>
class PerThread {
 public:
  explicit PerThread(std::size_t thread_count) : first_(thread_count) {}

  T& operator[](const Thread& thread) {
    if (index(thread.id()) < first_.size()) [[likely]] {
      return first_[index(thread.id())];
    }
    return of_daemon(index(thread.id()) - first_.size());
  }

  /// A thread that has never stored anything has a T as first made.
  const T& operator[](const Thread& thread) const {
    static const T untouched{};
    const std::size_t id = index(thread.id());
    if (id < first_.size()) return first_[id];
    return id - first_.size() < daemons_.size() ? daemons_[id - first_.size()] : untouched;
  }

 private:
  // Out of line, so that the common case is small enough to be inlined.
  [[gnu::noinline]] T& of_daemon(std::size_t daemon) {
    if (daemon >= daemons_.size()) daemons_.resize(daemon + 1);
    return daemons_[daemon];
  }

  std::vector<T> first_;
  std::deque<T> daemons_;
};

}  // namespace subutai::guest
