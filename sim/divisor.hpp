#pragma once

#include <bit>
#include <cstdint>

namespace subutai {

/// A positive number that is divided by often. A power of two, which most sizes in a chip are,
/// then costs the host a shift or a mask.
class Divisor {
 public:
  constexpr explicit Divisor(std::uint32_t value)
      : value_(value), shift_(std::has_single_bit(value) ? std::countr_zero(value) : no_shift) {}

  constexpr std::uint32_t value() const { return value_; }

  friend constexpr std::uint64_t operator/(std::uint64_t dividend, Divisor divisor) {
    return divisor.shift_ != no_shift ? dividend >> divisor.shift_ : dividend / divisor.value_;
  }
  friend constexpr std::uint64_t operator%(std::uint64_t dividend, Divisor divisor) {
    return divisor.shift_ != no_shift ? dividend & (divisor.value_ - 1) : dividend % divisor.value_;
  }

 private:
  static constexpr int no_shift = -1;

  std::uint32_t value_;
  int shift_;
};

}  // namespace subutai
