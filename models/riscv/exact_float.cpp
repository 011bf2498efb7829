#include "models/riscv/exact_float.hpp"

#include <algorithm>
#include <utility>

namespace subutai::riscv {
namespace {

int width_of(Wide value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<std::uint64_t>(value));
}

void widen(Exact& number, int width) {
  const int shift = width - width_of(number.significand);
  number.significand <<= shift;
  number.exponent -= shift;
}

/// Sets the lowest bit if any that was set is dropped.
Wide shift_right_sticky(Wide value, int shift) {
  if (shift >= 128) return value != 0 ? 1 : 0;
  return value >> shift | (value >> shift << shift != value ? 1 : 0);
}

struct Rounded {
  Wide magnitude = 0;
  bool inexact = false;
};

/// In units of 2^`exponent`, of which there must be fewer than 2^126.
Rounded round_at(const Exact& number, int exponent, Rounding mode) {
  const int shift = exponent - number.exponent - 2;
  const Wide quarters =
      shift < 0 ? number.significand << -shift : shift_right_sticky(number.significand, shift);
  const Wide whole = quarters >> 2;
  const auto rest = static_cast<unsigned>(quarters & 3);
  bool away = false;
  switch (mode) {
    case Rounding::NearestEven:
      away = rest > 2 || (rest == 2 && (whole & 1) != 0);
      break;
    case Rounding::TowardZero:
      break;
    case Rounding::Down:
      away = rest != 0 && number.negative;
      break;
    case Rounding::Up:
      away = rest != 0 && !number.negative;
      break;
    case Rounding::NearestAway:
      away = rest >= 2;
      break;
  }
  return {whole + (away ? 1 : 0), rest != 0};
}

}  // namespace

Exact operator+(Exact a, Exact b) {
  if (a.significand == 0) return b;
  if (b.significand == 0) return a;
  widen(a, 126);
  widen(b, 126);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const Wide lesser = shift_right_sticky(b.significand, a.exponent - b.exponent);
  a.significand = a.negative == b.negative ? a.significand + lesser : a.significand - lesser;
  return a;
}

Exact operator*(const Exact& a, const Exact& b) {
  return {a.negative != b.negative, a.exponent + b.exponent, a.significand * b.significand};
}

Exact operator/(Exact a, const Exact& b) {
  widen(a, 126);
  const Wide sticky = a.significand % b.significand != 0 ? 1 : 0;
  return {a.negative != b.negative, a.exponent - b.exponent,
          a.significand / b.significand | sticky};
}

Exact square_root(Exact a) {
  widen(a, 125);
  if (a.exponent % 2 != 0) widen(a, 126);
  Wide root = 0;
  for (Wide bit = Wide{1} << 62; bit != 0; bit >>= 1) {
    if ((root | bit) * (root | bit) <= a.significand) root |= bit;
  }
  return {false, a.exponent / 2, root | (root * root != a.significand ? 1 : 0)};
}

template <class F>
Ieee<F> round_to(Exact number, Rounding mode, std::uint32_t& flags) {
  using Layout = Ieee<F>;
  constexpr int digits = std::numeric_limits<F>::digits;
  constexpr int least_exponent = std::numeric_limits<F>::min_exponent - digits;
  const auto sign = number.negative ? Layout::sign : 0;
  if (number.significand == 0) return {sign};

  const int exponent = number.exponent + width_of(number.significand) - digits;
  const auto [magnitude, inexact] = round_at(number, std::max(exponent, least_exponent), mode);
  if (inexact) flags |= flag::inexact;
  if (inexact && exponent < least_exponent) {
    const int carry = width_of(round_at(number, exponent, mode).magnitude) - digits;
    if (exponent + carry < least_exponent) flags |= flag::underflow;
  }

  // The leading one is added to the exponent's field, so a carry out of the fraction is right too.
  const auto field = static_cast<Wide>(std::max(exponent - least_exponent, 0));
  const Wide bits = (field << Layout::fraction_bits) + magnitude;
  if (bits < Layout::infinity) return {sign | static_cast<typename Layout::Bits>(bits)};
  flags |= flag::overflow | flag::inexact;
  const bool stays_finite =
      mode == Rounding::TowardZero || mode == (number.negative ? Rounding::Up : Rounding::Down);
  return {sign | (stays_finite ? Layout::infinity - 1 : Layout::infinity)};
}

template Ieee<float> round_to(Exact, Rounding, std::uint32_t&);
template Ieee<double> round_to(Exact, Rounding, std::uint32_t&);

std::uint64_t round_to_integer(const Exact& number, Rounding mode, std::uint64_t most_negative,
                               std::uint64_t most_positive, std::uint32_t& flags) {
  const std::uint64_t limit = number.negative ? most_negative : most_positive;
  const Rounded rounded = number.exponent > 64 ? Rounded{~Wide{0}} : round_at(number, 0, mode);
  if (rounded.magnitude > limit) {
    flags |= flag::invalid;
  } else if (rounded.inexact) {
    flags |= flag::inexact;
  }
  const auto magnitude = static_cast<std::uint64_t>(std::min<Wide>(rounded.magnitude, limit));
  return number.negative ? -magnitude : magnitude;
}

}  // namespace subutai::riscv
