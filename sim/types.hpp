#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace subutai {

/// A point in time or a duration, in ticks of the chip's one clock.
using Cycles = std::uint64_t;
inline constexpr Cycles never = std::numeric_limits<Cycles>::max();

/// A byte address in simulated memory.
using Address = std::uint64_t;

/// The tile at (x, y) has the number x + width * y, and so has its core.
enum class TileId : std::uint16_t {};

/// A guest thread, numbered across all applications on the chip.
enum class ThreadId : std::uint32_t {};

/// Holds the product of two 64-bit numbers.
__extension__ using Wide = unsigned __int128;

/// The number behind an id or an enumerator.
template <class Id>
  requires std::is_enum_v<Id>
constexpr std::size_t index(Id id) {
  return static_cast<std::size_t>(id);
}

}  // namespace subutai
