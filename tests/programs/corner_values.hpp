#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sim/random.hpp"

namespace subutai::test {

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;
};
inline constexpr FloatFormat single_format{8, 23};
inline constexpr FloatFormat double_format{11, 52};

inline int between(Random& random, int least, int most) {
  return least + static_cast<int>(random.below(most - least + 1));
}

/// `width` bits that are mostly runs of zeros and ones. Uniform bits would hardly ever give a tie,
/// an exact result or a long carry.
inline std::uint64_t corner_bits(Random& random, int width) {
  const std::uint64_t one = std::uint64_t{1} << random.below(width);
  const std::uint64_t other = std::uint64_t{1} << random.below(width);
  const std::array<std::uint64_t, 9> choices{
      0, ~std::uint64_t{0}, 1, one, one | other, one - 1, -one, one - other, random.next()};
  return choices[random.below(choices.size())] & ~std::uint64_t{0} >> (64 - width);
}

inline std::uint64_t corner_integer(Random& random) {
  const std::uint64_t bits = corner_bits(random, 64);
  const std::uint64_t small = between(random, -1, 1);
  const std::array<std::uint64_t, 7> choices{bits,
                                             bits + small,
                                             bits << 32 | corner_bits(random, 32),
                                             small,
                                             small + 0xffff'ffff'8000'0000,
                                             small + 0x8000'0000'0000'0000,
                                             random.next()};
  return choices[random.below(choices.size())];
}

/// The bits of a number at or near one of the places where arithmetic changes its behaviour.
inline std::uint64_t corner_float(Random& random, FloatFormat format) {
  const int top = (1 << format.exponent_bits) - 1;
  const int bias = top / 2;
  const int precision = format.fraction_bits + 1;
  const std::array exponents{
      0,                                              // Zeros and subnormals.
      top,                                            // Infinities and NaNs.
      between(random, 0, 2),                          // The edge of underflow,
      top - between(random, 1, 2),                    // and of overflow.
      bias + between(random, -1, 1),                  // Factors that stay at such an edge.
      bias + between(random, -2, 4),                  // Sums that cancel.
      bias + between(random, -precision - 2, 66),     // Sums and integers that round.
      bias + between(random, 30, 32),                 // The limits of words,
      bias + between(random, 62, 64),                 // and of double words.
      bias / 2 + between(random, -precision / 2, 2),  // Products that underflow,
      bias + bias / 2 + between(random, 0, 1),        // and that overflow.
      bias + (random.chance(0.5) ? 127 : between(random, -151, -126)),  // A single's limits.
      between(random, 0, top)};
  const std::uint64_t exponent = std::clamp(exponents[random.below(exponents.size())], 0, top);
  const std::uint64_t sign = random.below(2);
  return (sign << format.exponent_bits | exponent) << format.fraction_bits |
         corner_bits(random, format.fraction_bits);
}

}  // namespace subutai::test
