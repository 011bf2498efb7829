#pragma once

#include "sw_stack/linux/files/open_file.hpp"

namespace subutai::guest::vfs {

class Descriptors {
 public:
  static constexpr int limit = 1024;

  struct Slot {
    std::shared_ptr<OpenFile> file;
    bool close_on_exec = false;
  };

  /// Null if it is not open. A call that may wait keeps this, in case another thread closes it.
  std::shared_ptr<OpenFile> find(int descriptor) const {
    return descriptor >= 0 && descriptor < limit ? slots_[descriptor].file : nullptr;
  }
  std::shared_ptr<OpenFile> get(int descriptor) { return slot(descriptor).file; }
  Slot& slot(int descriptor) {
    require(find(descriptor) != nullptr, EBADF);
    return slots_[descriptor];
  }

  int lowest_free(int from = 0) const {
    while (find(from)) ++from;
    require(from < limit, EMFILE);
    return from;
  }
  /// Of the flags, only O_CLOEXEC counts.
  int put(int descriptor, std::shared_ptr<OpenFile> file, std::uint32_t flags) {
    require(descriptor >= 0 && descriptor < limit, EBADF);
    slots_[descriptor] = {std::move(file), (flags & o_close_on_exec) != 0};
    return descriptor;
  }
  int add(std::shared_ptr<OpenFile> file, std::uint32_t flags) {
    return put(lowest_free(), std::move(file), flags);
  }
  void close(int descriptor) { slot(descriptor) = {}; }

 private:
  std::vector<Slot> slots_{limit};
};

}  // namespace subutai::guest::vfs
