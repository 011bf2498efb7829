#pragma once

// The kinds of instruction in the F and D extensions. `F` is float or double.

#include <cmath>

#include "models/riscv/handlers.hpp"

namespace subutai::riscv {

/// A float lives in the lower half of its register, under ones. Anything else reads as a NaN.
template <class F>
constexpr std::uint64_t box(std::uint64_t bits, std::uint64_t /*unused*/ = 0) {
  return sizeof(F) == 4 ? bits | 0xffff'ffff'0000'0000 : bits;
}
template <class F>
Ieee<F> unbox(std::uint64_t bits) {
  if (bits != box<F>(bits)) [[unlikely]] {
    return {Ieee<F>::canonical_nan};
  }
  return {static_cast<typename Ieee<F>::Bits>(bits)};
}

// The operations that round, each on the host and exactly. `operands` says how many they use.
namespace rounded {

struct Add {
  static constexpr int operands = 2;
  static auto of(auto a, auto b, auto /*c*/) { return a + b; }
};
struct Multiply {
  static constexpr int operands = 2;
  static auto of(auto a, auto b, auto /*c*/) { return a * b; }
};
struct Divide {
  static constexpr int operands = 2;
  static auto of(auto a, auto b, auto /*c*/) { return a / b; }
};
struct SquareRoot {
  static constexpr int operands = 1;
  static auto of(auto a, auto /*b*/, auto /*c*/) { return std::sqrt(a); }
  static Exact of(Exact a, Exact /*b*/, Exact /*c*/) { return square_root(a); }
};
struct MultiplyAdd {
  static constexpr int operands = 3;
  static auto of(auto a, auto b, auto c) { return std::fma(a, b, c); }
  static Exact of(Exact a, Exact b, Exact c) { return a * b + c; }
};
struct Convert {
  static constexpr int operands = 1;
  static auto of(auto a, auto /*b*/, auto /*c*/) { return a; }
};

}  // namespace rounded

/// Which operands change their sign first. Both means the product and the addend.
enum class Negate : std::uint8_t { None, Second, Product, Addend, Both };

/// The host's result stands if it is a number too large to have underflowed.
template <class F, class Operation, Negate N = Negate::None, class From = F>
struct Arithmetic : Kind<Format::Rounded, Role::Float> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value /*rs1*/) {
    if (!hart.floats.host_is_set_for(op->imm)) [[unlikely]] {
      return hart.borrow_host_floats(op, tally);
    }
    const auto [a, b, c] = operands(hart, op);
    const auto result = Ieee<F>::of(static_cast<F>(Operation::of(a.value(), b.value(), c.value())));
    // A sum that small is exact.
    const bool may_be_tiny =
        !std::is_same_v<Operation, rounded::Add> && result.magnitude() <= Ieee<F>::least_normal;
    if (may_be_tiny || result.is_nan() || hart.floats.ties_go_away()) [[unlikely]] {
      return finish_with_care(hart, op, tally, result);
    }
    hart.f[op->rd] = box<F>(result.bits);
    Next(hart, op + 1, tally, 0);
  }

 private:
  static std::array<Ieee<From>, 3> operands(const Engine& hart, const Op* op) {
    constexpr bool both = N == Negate::Both;
    const auto a = unbox<From>(hart.f[op->rs1]);
    const auto b = Operation::operands > 1 ? unbox<From>(hart.f[op->rs2]) : Ieee<From>{};
    const auto c = Operation::operands > 2 ? unbox<From>(hart.f[op->rs3]) : Ieee<From>{};
    return {both || N == Negate::Product ? -a : a, N == Negate::Second ? -b : b,
            both || N == Negate::Addend ? -c : c};
  }

  [[gnu::noinline]] static void finish_with_care(Engine& hart, const Op* op, Tally tally,
                                                 Ieee<F> result) {
    hart.f[op->rd] = box<F>(corrected(hart, op, result).bits);
    dispatch(hart, op + 1, tally, 0);
  }

  [[gnu::noinline]] static Ieee<F> corrected(Engine& hart, const Op* op, Ieee<F> result) {
    const auto [a, b, c] = operands(hart, op);
    if (result.is_nan()) {
      // Infinity times zero is invalid even if a quiet NaN is then added, which hosts may not say.
      const bool is_undefined =
          (a.is_infinite() && b.is_zero()) || (a.is_zero() && b.is_infinite());
      if (Operation::operands == 3 && is_undefined) hart.floats.flags |= flag::invalid;
      return {Ieee<F>::canonical_nan};
    }
    // With an infinity, or with zero as the first operand, there is nothing to round.
    if (a.is_zero() || !result.is_finite() || !b.is_finite()) return result;
    const Exact exact = Operation::of(Exact::of(a), Exact::of(b), Exact::of(c));
    if (exact.significand == 0) return result;
    return round_to<F>(exact, hart.floats.mode_of(op->imm), hart.floats.flags);
  }
};

/// An instruction that works on bits alone. `Result` gives what goes to rd.
template <auto Result, Role R, Format Fields = Format::R>
struct OnBits : Kind<Fields, R> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value /*rs1*/) {
    if (Fields == Format::Rounded && !hart.floats.is_legal(op->imm)) return hart.refuse(op, tally);
    (R == Role::Float ? hart.f : hart.x)[op->rd] = Result(hart, *op);
    Next(hart, op + 1, tally, 0);
  }
};

template <auto Result, Format Fields = Format::R>
using ToFloat = OnBits<Result, Role::Float, Fields>;
template <auto Result, Format Fields = Format::R>
using ToInteger = OnBits<Result, Role::Other, Fields>;
template <class F>
using LoadFloat = Load<typename Ieee<F>::Bits, box<F>, &Engine::f, Role::Float>;
template <class F>
using StoreFloat = Store<typename Ieee<F>::Bits, &Engine::f>;

namespace floating {

using X = std::uint64_t;

constexpr X not_second(X /*a*/, X b) { return ~b; }

/// The magnitude of rs1, with the sign that `Sign` makes of both.
template <class F, Function Sign>
X inject_sign(Engine& hart, const Op& op) {
  const auto a = unbox<F>(hart.f[op.rs1]), b = unbox<F>(hart.f[op.rs2]);
  return box<F>(a.magnitude() | (Sign(a.bits, b.bits) & Ieee<F>::sign));
}

/// fmin and fmax prefer a number to a NaN.
template <class F, Function Prefers>
X select(Engine& hart, const Op& op) {
  const auto a = unbox<F>(hart.f[op.rs1]), b = unbox<F>(hart.f[op.rs2]);
  if (a.is_signaling() || b.is_signaling()) hart.floats.flags |= flag::invalid;
  if (a.is_nan()) return box<F>(b.is_nan() ? Ieee<F>::canonical_nan : b.bits);
  return box<F>(b.is_nan() || Prefers(a.rank(), b.rank()) ? a.bits : b.bits);
}

constexpr X leu(X a, X b) { return a <= b; }

/// A NaN compares false. It is invalid too, unless it is quiet and so is the comparison.
template <class F, Function Holds, bool Quiet = false>
X compare(Engine& hart, const Op& op) {
  const auto a = unbox<F>(hart.f[op.rs1]), b = unbox<F>(hart.f[op.rs2]);
  if (a.is_nan() || b.is_nan()) [[unlikely]] {
    if (!Quiet || a.is_signaling() || b.is_signaling()) hart.floats.flags |= flag::invalid;
    return 0;
  }
  return (a.magnitude() | b.magnitude()) == 0 ? Holds(0, 0) : Holds(a.rank(), b.rank());
}

/// Bits 0 to 7 are the classes from -infinity to +infinity, and 8 and 9 the NaNs.
template <class F>
X classify(Engine& hart, const Op& op) {
  const auto a = unbox<F>(hart.f[op.rs1]);
  if (a.is_nan()) return a.is_signaling() ? 1 << 8 : 1 << 9;
  const int size = !a.is_zero() + (a.magnitude() >= Ieee<F>::least_normal) + a.is_infinite();
  return X{1} << (a.is_negative() ? 3 - size : 4 + size);
}

/// A NaN converts as +infinity does, and a word is sign-extended even if it has no sign.
template <class F, class Integer>
[[gnu::noinline]] X to_integer(Engine& hart, const Op& op) {
  using Limits = std::numeric_limits<Integer>;
  const auto a = unbox<F>(hart.f[op.rs1]);
  const Exact number = a.is_finite() ? Exact::of(a) : Exact{a.is_negative() && !a.is_nan(), 128, 1};
  const X result =
      round_to_integer(number, hart.floats.mode_of(op.imm), -static_cast<X>(Limits::min()),
                       Limits::max(), hart.floats.flags);
  return sizeof(Integer) == 4 ? integer::sext32(result) : result;
}

template <class F, class Integer>
[[gnu::noinline]] X from_integer(Engine& hart, const Op& op) {
  const X value = integer::extend<Integer>(hart.x[op.rs1], 0);
  const bool negative = std::is_signed_v<Integer> && integer::as_signed(value) < 0;
  const X magnitude = negative ? -value : value;
  if (magnitude > Ieee<F>::least_normal) {
    const Rounding mode = hart.floats.mode_of(op.imm);
    return box<F>(round_to<F>({negative, 0, magnitude}, mode, hart.floats.flags).bits);
  }
  return box<F>(Ieee<F>::of(static_cast<F>(integer::as_signed(value))).bits);
}

// The moves copy bits as they are.
template <class F>
X move_to_integer(Engine& hart, const Op& op) {
  return sizeof(F) == 4 ? integer::sext32(hart.f[op.rs1]) : hart.f[op.rs1];
}
template <class F>
X move_from_integer(Engine& hart, const Op& op) {
  return box<F>(hart.x[op.rs1]);
}

}  // namespace floating
}  // namespace subutai::riscv
