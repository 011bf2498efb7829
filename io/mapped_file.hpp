#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>

namespace subutai::io {

/// A read-only mapping of a regular file, or of its first `most` bytes. A file that cannot be read
/// appears empty.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path, std::size_t most = SIZE_MAX) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return;
    struct stat status{};
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
      const std::size_t size = std::min<std::size_t>(status.st_size, most);
      data_ = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
      if (data_ != MAP_FAILED) size_ = size;
    }
    close(file);
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (size_ > 0) munmap(data_, size_);
  }

  /// As many of the `count` items at `offset` as the file holds.
  template <class Item>
  std::span<const Item> items(std::uint64_t offset, std::uint64_t count) const {
    if (offset >= size_ || offset % alignof(Item) != 0) return {};
    return {reinterpret_cast<const Item*>(static_cast<const char*>(data_) + offset),
            std::min<std::uint64_t>(count, (size_ - offset) / sizeof(Item))};
  }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace subutai::io
