#pragma once

#include "sim/types.hpp"

namespace subutai {

/// Converts between cycles and time. Integer arithmetic, rounding down.
struct Clock {
  std::uint32_t mhz = 1000;

  std::uint64_t to_ns(Cycles cycles) const { return scale(cycles, 1000, mhz); }
  std::uint64_t to_ps(Cycles cycles) const { return scale(cycles, 1'000'000, mhz); }
  Cycles from_ns(std::uint64_t ns) const { return scale(ns, mhz, 1000); }
  Cycles from_cycles_of(Clock other, Cycles cycles) const { return scale(cycles, mhz, other.mhz); }

 private:
  static std::uint64_t scale(std::uint64_t value, std::uint64_t times, std::uint64_t over) {
    const Wide scaled = Wide{value} * times / over;
    return scaled > never ? never : static_cast<std::uint64_t>(scaled);
  }
};

}  // namespace subutai
