#pragma once

#include <cstddef>
#include <memory>

namespace subutai {

/// Host memory that starts as zeros, and takes room only where it is used.
class ZeroPages {
 public:
  /// Dense memory asks the host for huge pages. A chip's state is used all over, so with small
  /// pages nearly every access would miss in the host's TLB.
  enum class Use : bool { Sparse, Dense };

  ZeroPages(std::size_t bytes, Use use);

  std::byte* data() const { return pages_.get(); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* pages) const;
  };

  std::unique_ptr<std::byte, Unmap> pages_;
};

/// Asks the host to load these bytes into its cache, without waiting for them.
inline void prefetch(const void* first, std::size_t bytes) {
  constexpr std::size_t host_line_bytes = 64;
  for (std::size_t offset = 0; offset < bytes; offset += host_line_bytes) {
    __builtin_prefetch(static_cast<const std::byte*>(first) + offset);
    asm volatile("");  // GCC deletes a loop that only prefetches.
  }
}

}  // namespace subutai
