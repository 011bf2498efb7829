#pragma once

#include <cstddef>
#include <optional>

#include "sim/types.hpp"

namespace subutai::riscv {

inline constexpr Address page_bytes = 4096;

constexpr Address page_of(Address address) { return address & ~(page_bytes - 1); }

enum class Use : std::uint8_t { Load, Store, Fetch };

/// Where one virtual page lies. The caches see `physical`, and the bytes themselves are at `host`.
struct Page {
  std::byte* host = nullptr;
  Address physical = 0;
  bool writable = false;
};

/// What the operating system tells the hardware about an address space.
class PageTable {
 public:
  virtual ~PageTable() = default;

  /// Nothing if the page may not be used in this way. It takes no simulated time. The answer holds
  /// until Mmu::remapped() names the page, which this function must not call.
  virtual std::optional<Page> translate(Address page, Use use) = 0;
};

}  // namespace subutai::riscv
