#include "sw_stack/linux/frames.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

namespace subutai::guest {

Frames::Frames(Address base, std::uint64_t most_bytes)
    : base_(base), most_(std::min<std::uint64_t>(most_bytes / riscv::page_bytes, UINT32_MAX)) {}

std::optional<Frames::Number> Frames::allocate() {
  if (!released_.empty()) {
    const Number frame = released_.back();
    released_.pop_back();
    std::memset(host(frame), 0, riscv::page_bytes);
    return frame;
  }
  if (made_ >= most_) return std::nullopt;
  if (made_ % frames_per_chunk == 0) {
    // The host gives zeros, and spends memory only on the pages that are used.
    void* chunk = mmap(nullptr, frames_per_chunk * riscv::page_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED) throw std::bad_alloc();
    chunks_.emplace_back(static_cast<std::byte*>(chunk));
  }
  return made_++;
}

void Frames::Unmap::operator()(std::byte* chunk) const {
  munmap(chunk, frames_per_chunk * riscv::page_bytes);
}

}  // namespace subutai::guest
