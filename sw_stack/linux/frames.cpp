#include "sw_stack/linux/frames.hpp"

#include <algorithm>
#include <cstring>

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
    chunks_.emplace_back(frames_per_chunk * riscv::page_bytes, ZeroPages::Use::Dense);
  }
  return made_++;
}

}  // namespace subutai::guest
