#pragma once

// Floating point in integers, for what hosts lack or disagree on: rounding with ties away from
// zero, when a result counts as tiny, and conversions that clip.

#include <bit>
#include <limits>
#include <type_traits>

#include "sim/types.hpp"

namespace subutai::riscv {

/// With the numbers of `frm`.
enum class Rounding : std::uint8_t { NearestEven, TowardZero, Down, Up, NearestAway };

/// The bits of `fflags`.
namespace flag {
inline constexpr std::uint32_t inexact = 1, underflow = 2, overflow = 4, divide_by_zero = 8;
inline constexpr std::uint32_t invalid = 16;
}  // namespace flag

/// The bits of a float or a double. Tests on them raise no flag on the host.
template <class F>
struct Ieee {
  using Bits = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int fraction_bits = std::numeric_limits<F>::digits - 1;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(F) - 1);
  static constexpr Bits least_normal = Bits{1} << fraction_bits;
  static constexpr Bits infinity = sign - least_normal;
  static constexpr Bits canonical_nan = infinity | least_normal >> 1;

  Bits bits = 0;

  static Ieee of(F value) { return {std::bit_cast<Bits>(value)}; }
  F value() const { return std::bit_cast<F>(bits); }

  Bits magnitude() const { return bits & ~sign; }
  bool is_negative() const { return (bits & sign) != 0; }
  bool is_zero() const { return magnitude() == 0; }
  bool is_finite() const { return magnitude() < infinity; }
  bool is_infinite() const { return magnitude() == infinity; }
  bool is_nan() const { return magnitude() > infinity; }
  bool is_signaling() const { return is_nan() && magnitude() < canonical_nan; }
  /// Rises with the value, and puts -0 below +0.
  Bits rank() const { return is_negative() ? ~bits : bits | sign; }
  Ieee operator-() const { return {bits ^ sign}; }
};

/// significand * 2^exponent. Where an operation drops bits it sets the lowest, far below those that
/// any format keeps, which is all that rounding needs to know of them.
struct Exact {
  bool negative = false;
  int exponent = 0;
  Wide significand = 0;

  /// `number` must be finite.
  template <class F>
  static Exact of(Ieee<F> number) {
    constexpr int fraction_bits = Ieee<F>::fraction_bits;
    constexpr int least_exponent = std::numeric_limits<F>::min_exponent - 1 - fraction_bits;
    const auto biased = static_cast<int>(number.magnitude() >> fraction_bits);
    const auto fraction = number.bits & (Ieee<F>::least_normal - 1);
    if (biased == 0) return {number.is_negative(), least_exponent, fraction};
    return {number.is_negative(), least_exponent + biased - 1, fraction | Ieee<F>::least_normal};
  }
};

// The operands come from Exact::of(). Those of a sum may also be products.
Exact operator+(Exact a, Exact b);
Exact operator*(const Exact& a, const Exact& b);
Exact operator/(Exact a, const Exact& b);
Exact square_root(Exact a);

/// Adds to `flags`. A result is tiny if it is below the least normal number after rounding.
template <class F>
Ieee<F> round_to(Exact number, Rounding mode, std::uint32_t& flags);

/// Clips to the range from -`most_negative` to `most_positive`, and adds to `flags`.
std::uint64_t round_to_integer(const Exact& number, Rounding mode, std::uint64_t most_negative,
                               std::uint64_t most_positive, std::uint32_t& flags);

}  // namespace subutai::riscv
