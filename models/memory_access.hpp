#pragma once

#include "sim/types.hpp"

namespace subutai::models {

inline constexpr Address line_bytes = 64;

constexpr Address line_of(Address address) { return address & ~(line_bytes - 1); }

/// Memory holds aligned 64-bit words, all zero at the start.
using Word = std::uint64_t;

enum class AccessKind : std::uint8_t {
  Load,
  Store,
  Swap,
  CompareAndSwap,
  FetchAndAdd,
  // A program's bytes are on the host, so its accesses leave the words of the line alone.
  Own,     ///< Gets the line as an atomic would.
  Write,   ///< Gets it as a store would, so a store buffer may take it.
  Atomic,  ///< Has the access's `effect`, in the L1 or at the line's home.
  Fence,   ///< Only waits for the store buffer.
};

constexpr bool is_plain_store(AccessKind kind) {
  return kind == AccessKind::Store || kind == AccessKind::Write;
}
constexpr bool is_atomic_on_word(AccessKind kind) {
  return kind >= AccessKind::Swap && kind <= AccessKind::FetchAndAdd;
}

/// Is called when an access takes effect. A program's atomic changes its bytes on the host then.
class AccessEffect {
 public:
  virtual ~AccessEffect() = default;
  virtual void happen() = 0;
};

template <class Function>
class EffectOf final : public AccessEffect {
 public:
  explicit EffectOf(Function function) : function_(function) {}
  void happen() override { function_(); }

 private:
  Function function_;
};

class CacheListener;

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
  Cycles extra_cycles = 0;  ///< Result: what a hit in the private L2 adds to the L1's hit time.
  AccessEffect* effect = nullptr;
  CacheListener* listener = nullptr;  ///< Hears when a miss ends. Null for the core.

  /// Takes effect on `word`, and returns what the word becomes.
  Word apply_to(Word word) {
    old_value = word;
    if (effect != nullptr) effect->happen();
    switch (kind) {
      case AccessKind::Store:
      case AccessKind::Swap:
        return operand;
      case AccessKind::CompareAndSwap:
        return word == expected ? operand : word;
      case AccessKind::FetchAndAdd:
        return word + operand;
      default:
        return word;
    }
  }
};

class L1Cache;

/// An L1 cache as its core sees it. The core blocks, so it has one access at a time.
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
