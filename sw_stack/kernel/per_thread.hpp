#pragma once

#include <deque>
#include <vector>

#include "sw_stack/kernel/thread.hpp"

namespace subutai::guest {

/// Thread-local storage. The first `thread_count` ids are in an array, and room for later threads
/// is made at their first use. A reference stays valid as threads are added.
template <class T>
class PerThread {
 public:
  explicit PerThread(std::size_t thread_count) : first_(thread_count) {}

  T& operator[](const Thread& thread) {
    if (index(thread.id()) < first_.size()) [[likely]] {
      return first_[index(thread.id())];
    }
    return of_late_thread(index(thread.id()) - first_.size());
  }

  /// A thread that has never stored anything has a T as first made.
  const T& operator[](const Thread& thread) const {
    static const T untouched{};
    const std::size_t id = index(thread.id());
    if (id < first_.size()) return first_[id];
    return id - first_.size() < late_.size() ? late_[id - first_.size()] : untouched;
  }

 private:
  // Out of line, so that the common case is small enough to be inlined.
  [[gnu::noinline]] T& of_late_thread(std::size_t position) {
    if (position >= late_.size()) late_.resize(position + 1);
    return late_[position];
  }

  std::vector<T> first_;
  std::deque<T> late_;
};

}  // namespace subutai::guest
