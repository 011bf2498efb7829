#pragma once

#include <optional>
#include <vector>

#include "models/riscv/page_table.hpp"
#include "sim/zero_pages.hpp"

namespace subutai::guest {

/// The physical memory of one program. Frames are numbered in the order of their first use, so
/// pages that lie far apart, as stacks do, still spread over all the sets of the caches.
class Frames {
 public:
  using Number = std::uint32_t;

  /// The first frame has the physical address `base`.
  Frames(Address base, std::uint64_t most_bytes);

  /// A frame of zeros, or nothing if the most that is allowed is in use.
  std::optional<Number> allocate();
  void release(Number frame) { released_.push_back(frame); }

  std::byte* host(Number frame) const {
    return chunks_[frame / frames_per_chunk].data() + frame % frames_per_chunk * riscv::page_bytes;
  }
  Address physical(Number frame) const { return base_ + frame * riscv::page_bytes; }

  std::uint64_t used_bytes() const { return (made_ - released_.size()) * riscv::page_bytes; }
  std::uint64_t peak_bytes() const { return made_ * riscv::page_bytes; }

 private:
  static constexpr Number frames_per_chunk = 4096;

  Address base_;
  std::uint64_t most_;
  Number made_ = 0;
  std::vector<ZeroPages> chunks_;
  std::vector<Number> released_;
};

}  // namespace subutai::guest
