#pragma once

// What the instructions of RV64IMA compute. An instruction with an immediate shares the function of
// its form with two registers.

#include <algorithm>

#include "sim/types.hpp"

namespace subutai::riscv::integer {

using X = std::uint64_t;
__extension__ using SignedWide = __int128;

constexpr std::int64_t as_signed(X a) { return static_cast<std::int64_t>(a); }
constexpr X sext32(X a) { return static_cast<std::int32_t>(a); }
constexpr X zext32(X a) { return static_cast<std::uint32_t>(a); }

constexpr X second(X /*a*/, X b) { return b; }
constexpr X add(X a, X b) { return a + b; }
constexpr X sub(X a, X b) { return a - b; }
constexpr X bit_and(X a, X b) { return a & b; }
constexpr X bit_or(X a, X b) { return a | b; }
constexpr X bit_xor(X a, X b) { return a ^ b; }
constexpr X and_not(X a, X b) { return a & ~b; }
constexpr X sll(X a, X b) { return a << (b & 63); }
constexpr X srl(X a, X b) { return a >> (b & 63); }
constexpr X sra(X a, X b) { return as_signed(a) >> (b & 63); }

constexpr X addw(X a, X b) { return sext32(a + b); }
constexpr X subw(X a, X b) { return sext32(a - b); }
constexpr X sllw(X a, X b) { return sext32(a << (b & 31)); }
constexpr X srlw(X a, X b) { return sext32(zext32(a) >> (b & 31)); }
constexpr X sraw(X a, X b) { return sra(sext32(a), b & 31); }

constexpr X eq(X a, X b) { return a == b; }
constexpr X ne(X a, X b) { return a != b; }
constexpr X lt(X a, X b) { return as_signed(a) < as_signed(b); }
constexpr X ge(X a, X b) { return as_signed(a) >= as_signed(b); }
constexpr X ltu(X a, X b) { return a < b; }
constexpr X geu(X a, X b) { return a >= b; }

constexpr X mul(X a, X b) { return a * b; }
constexpr X mulh(X a, X b) { return static_cast<X>(SignedWide{as_signed(a)} * as_signed(b) >> 64); }
constexpr X mulhsu(X a, X b) { return static_cast<X>(SignedWide{as_signed(a)} * b >> 64); }
constexpr X mulhu(X a, X b) { return static_cast<X>(Wide{a} * b >> 64); }
constexpr X mulw(X a, X b) { return sext32(a * b); }

// Division never traps. By zero, the quotient has all bits set and the remainder is the dividend.
// The most negative number, divided by -1, gives itself.
constexpr X divu(X a, X b) { return b == 0 ? ~X{0} : a / b; }
constexpr X remu(X a, X b) { return b == 0 ? a : a % b; }
constexpr X div(X a, X b) {
  if (b == 0) return ~X{0};
  return as_signed(b) == -1 ? -a : as_signed(a) / as_signed(b);
}
constexpr X rem(X a, X b) { return a - div(a, b) * b; }
constexpr X divw(X a, X b) { return sext32(div(sext32(a), sext32(b))); }
constexpr X remw(X a, X b) { return sext32(rem(sext32(a), sext32(b))); }
constexpr X divuw(X a, X b) { return sext32(divu(zext32(a), zext32(b))); }
constexpr X remuw(X a, X b) { return sext32(remu(zext32(a), zext32(b))); }

// For AMOs. Words are sign-extended first, which keeps their order with and without a sign.
constexpr X min(X a, X b) { return std::min(as_signed(a), as_signed(b)); }
constexpr X max(X a, X b) { return std::max(as_signed(a), as_signed(b)); }
constexpr X minu(X a, X b) { return std::min(a, b); }
constexpr X maxu(X a, X b) { return std::max(a, b); }

/// What a load of a T leaves in its register.
template <class T>
constexpr X extend(X bytes, X /*unused*/) {
  return static_cast<X>(static_cast<T>(bytes));
}

}  // namespace subutai::riscv::integer
