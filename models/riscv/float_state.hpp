#pragma once

#include <array>
#include <cfenv>

#include "models/riscv/exact_float.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace subutai::riscv {

/// The host's rounding mode and flags. Its underflow flag is left out, since hosts disagree on it.
class HostFloat {
 public:
#ifdef __x86_64__
  // <cfenv> would also set the x87 unit, which takes many times as long.

  /// Clears the flags, but for any in `known`, which may stay: a write is slow and seldom needed.
  void borrow(Rounding mode, std::uint32_t known) {
    constexpr std::array<unsigned, 5> modes{_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO,
                                            _MM_ROUND_DOWN, _MM_ROUND_UP, _MM_ROUND_NEAREST};
    saved_ = _mm_getcsr();
    const unsigned control = _MM_MASK_MASK | modes[index(mode)];
    if ((saved_ & ~_MM_EXCEPT_MASK) != control || (flags_in(saved_) & ~known) != 0) {
      _mm_setcsr(control);
    }
  }
  /// Returns the flags.
  std::uint32_t give_back() const {
    const unsigned status = _mm_getcsr();
    if (((status ^ saved_) & ~_MM_EXCEPT_MASK) != 0) _mm_setcsr(saved_);
    return flags_in(status);
  }
#else
  void borrow(Rounding mode, std::uint32_t /*known*/) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
    std::fesetround(modes[index(mode)]);
  }
  std::uint32_t give_back() const {
    const int status = std::fetestexcept(FE_ALL_EXCEPT);
    std::fesetenv(&saved_);
    return flags_in(status);
  }
#endif

 private:
  static std::uint32_t flags_in(unsigned status) {
    return ((status & FE_INEXACT) != 0 ? flag::inexact : 0) |
           ((status & FE_OVERFLOW) != 0 ? flag::overflow : 0) |
           ((status & FE_DIVBYZERO) != 0 ? flag::divide_by_zero : 0) |
           ((status & FE_INVALID) != 0 ? flag::invalid : 0);
  }

#ifdef __x86_64__
  unsigned saved_ = 0;
#else
  std::fenv_t saved_{};
#endif
};

/// A hart's `fcsr`. The first instruction that rounds borrows the host's unit, whose flags then
/// pile up at no cost. The hart gives it back before any other code of the simulator runs.
class FloatState {
 public:
  static constexpr std::uint32_t dynamic = 7;

  /// Without those that the host's unit has yet to give back.
  std::uint32_t flags = 0;

  std::uint32_t fcsr() {
    give_back();
    return frm_ << 5 | flags;
  }
  void set_fcsr(std::uint64_t value) {
    give_back();
    flags = value & 31;
    frm_ = value >> 5 & 7;
  }

  // `rm` is an instruction's field.
  Rounding mode_of(std::uint32_t rm) const {
    return static_cast<Rounding>(rm == dynamic ? frm_ : rm);
  }
  bool is_legal(std::uint32_t rm) const { return mode_of(rm) <= Rounding::NearestAway; }
  bool host_is_set_for(std::uint32_t rm) const { return (host_fields_ >> rm & 1) != 0; }
  /// If so, the host rounds ties to even, and each result must be worked out again.
  bool ties_go_away() const { return host_mode_ == Rounding::NearestAway; }

  void borrow(std::uint32_t rm) {
    give_back();
    host_mode_ = mode_of(rm);
    host_.borrow(host_mode_, flags);
    host_fields_ = 1U << index(host_mode_) | (host_mode_ == mode_of(dynamic) ? 1U << dynamic : 0);
  }
  void give_back() {
    if (host_fields_ == 0) return;
    host_fields_ = 0;
    flags |= host_.give_back();
  }

 private:
  std::uint32_t frm_ = 0;
  std::uint32_t host_fields_ = 0;  ///< A bit for each `rm` that the host is set for.
  Rounding host_mode_{};
  HostFloat host_;
};

}  // namespace subutai::riscv
