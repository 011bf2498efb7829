#pragma once

#include "sim/types.hpp"

namespace subutai::models {

inline constexpr Address line_bytes = 64;

constexpr Address line_of(Address address) { return address & ~(line_bytes - 1); }

/// Memory holds aligned 64-bit words, all zero at the start.
using Word = std::uint64_t;

/// Own gets the line as a store would, and leaves its words alone.
enum class AccessKind : std::uint8_t { Load, Store, Swap, CompareAndSwap, FetchAndAdd, Own };

/// One instruction's use of one word.
struct MemoryAccess {
  AccessKind kind = AccessKind::Load;
  Address address = 0;
  Word operand = 0;   ///< What to store or add.
  Word expected = 0;  ///< For CompareAndSwap.

  Word old_value = 0;      ///< Result: the word before the access.
  Cycles mesh_cycles = 0;  ///< Result: the part of a miss that its messages spent on the mesh.

  /// Whether the cache then keeps the line until L1Cache::release(), whoever demands it.
  bool holds_line = false;
};

class L1Cache;

/// An L1 cache as its core sees it. The core blocks, so there is one access at a time.
class CachePort {
 public:
  virtual ~CachePort() = default;

  /// Returns true on a hit, which takes effect now. Otherwise `access` must stay alive until the
  /// cache calls miss_served(). Either way the core then spends the cache's hit time.
  virtual bool start(MemoryAccess& access) = 0;
  /// The cache itself, for a core that executes instructions and hits without asking.
  virtual L1Cache* direct() { return nullptr; }
};

/// A core as its L1 cache sees it. The cache may be in mid-transition: do not call back into it.
class CacheListener {
 public:
  virtual ~CacheListener() = default;

  /// The access that missed has just taken effect.
  virtual void miss_served() = 0;
  /// Another cache or the L2 took this line away, so a load might now see a new value.
  virtual void line_lost(Address line) = 0;
};

}  // namespace subutai::models
