#pragma once

// The kinds of integer instruction. Each ends by running `Next` on the following Op. That is
// dispatch(), or in a fused pair the second instruction itself.

#include <bit>
#include <cstring>

#include "models/riscv/decoder.hpp"
#include "models/riscv/engine.hpp"
#include "models/riscv/integer.hpp"

namespace subutai::riscv {

static_assert(std::endian::native == std::endian::little, "the host keeps the program's bytes");

using Value = std::uint64_t;

inline void dispatch(Engine& hart, const Op* op, Tally tally, Value last) {
  op->run(hart, op, tally, last);
}

/// The handler for an instruction of kind `K`. If it is `Dependent`, its rs1 is the last result.
template <class K, bool Dependent, Handler Next = dispatch>
[[gnu::flatten]] void execute(Engine& hart, const Op* op, Tally tally, Value last) {
  K::template run<Next>(hart, op, tally, Dependent ? last : hart.x[op->rs1]);
}

/// Goes on at `target`, in another block, if it is known and time is left.
inline void leave_block(Engine& hart, const Op* op, Tally tally, const Op* target) {
  tally += op[1].before + hart.taken_penalty;
  if (target == nullptr || tally >= 0) [[unlikely]] {
    return hart.branch_slowly(op, tally);
  }
  dispatch(hart, target, tally, 0);
}

template <Format F, Role R, Function Computes = nullptr, std::uint8_t Bytes = 0>
struct Kind {
  static constexpr Format format = F;
  static constexpr Role role = R;
  static constexpr Function function = Computes;
  static constexpr std::uint8_t bytes = Bytes;
};

template <Function F>
struct Register : Kind<Format::R, Role::Register, F> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value rs1) {
    const Value result = hart.x[op->rd] = F(rs1, hart.x[op->rs2]);
    Next(hart, op + 1, tally, result);
  }
};

template <Function F>
struct Immediate : Kind<Format::I, Role::Immediate, F> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value rs1) {
    const Value result = hart.x[op->rd] = F(rs1, op->imm);
    Next(hart, op + 1, tally, result);
  }
};

template <Function F>
struct Upper : Kind<Format::U, Role::Upper, F> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value /*rs1*/) {
    const Value result = hart.x[op->rd] = F(op->pc, op->imm);
    Next(hart, op + 1, tally, result);
  }
};

template <Function Taken>
struct Branch : Kind<Format::B, Role::Branch, Taken> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value rs1) {
    if (Taken(rs1, hart.x[op->rs2])) return leave_block(hart, op, tally, op->target);
    Next(hart, op + 1, tally, 0);
  }
};

struct Jal : Kind<Format::J, Role::Jump> {
  template <Handler>
  static void run(Engine& hart, const Op* op, Tally tally, Value /*rs1*/) {
    hart.x[op->rd] = op[1].pc;
    leave_block(hart, op, tally, op->target);
  }
};

struct Jalr : Kind<Format::I, Role::Leave> {
  template <Handler>
  static void run(Engine& hart, const Op* op, Tally tally, Value rs1) {
    const Address pc = (rs1 + op->imm) & ~Address{1};
    hart.x[op->rd] = op[1].pc;
    tally += op[1].before + hart.taken_penalty;
    const Op* target = hart.code->recent(pc);
    if (target == nullptr || tally >= 0) [[unlikely]] {
      return hart.jump_slowly(pc, tally);
    }
    dispatch(hart, target, tally, 0);
  }
};

/// Loads a T, and gives the registers `Into` what `Extend` makes of it.
template <class T, Function Extend = integer::extend<T>, auto Into = &Engine::x,
          Role R = Role::Load>
struct Load : Kind<Format::I, R, Extend, sizeof(T)> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value rs1) {
    const Address address = rs1 + op->imm;
    auto& entry = hart.data->entry_for(address);
    if (entry.load_tag != hart.data->tag_for(address, sizeof(T))) [[unlikely]] {
      return hart.load_slowly(op, tally, sizeof(T), Extend, &(hart.*Into)[op->rd]);
    }
    T value;
    std::memcpy(&value, entry.host + (address - entry.load_tag), sizeof(T));
    hart.data->hit(entry);
    const Value result = (hart.*Into)[op->rd] = Extend(static_cast<Value>(value), 0);
    Next(hart, op + 1, tally, result);
  }
};

template <class T, auto From = &Engine::x>
struct Store : Kind<Format::S, Role::Other> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value rs1) {
    const Address address = rs1 + op->imm;
    const auto value = static_cast<T>((hart.*From)[op->rs2]);
    auto& entry = hart.data->entry_for(address);
    if (entry.store_tag != hart.data->tag_for(address, sizeof(T))) [[unlikely]] {
      return hart.store_slowly(op, tally, sizeof(T), value);
    }
    hart.data->hit(entry);
    std::memcpy(entry.host + (address - entry.store_tag), &value, sizeof(T));
    Next(hart, op + 1, tally, 0);
  }
};

/// Memory is sequentially consistent, so a fence only waits for a store buffer.
struct Fence : Kind<Format::I, Role::Fence> {
  template <Handler Next>
  static void run(Engine& hart, const Op* op, Tally tally, Value /*rs1*/) {
    if (hart.may_have_buffered_stores) return hart.fence(op, tally);
    Next(hart, op + 1, tally, 0);
  }
};

/// An instruction that a function of the engine carries out, with these further arguments.
template <Role R, auto Method, auto... Arguments>
struct ByEngine : Kind<Format::I, R> {
  template <Handler>
  static void run(Engine& hart, const Op* op, Tally tally, Value /*rs1*/) {
    (hart.*Method)(op, tally, Arguments...);
  }
};

template <Address Bytes, Function F>
using Amo = ByEngine<Role::Other, &Engine::amo, Bytes, F>;
template <Address Bytes>
using LoadReserved = ByEngine<Role::Other, &Engine::load_reserved, Bytes>;
template <Address Bytes>
using StoreConditional = ByEngine<Role::Other, &Engine::store_conditional, Bytes>;
template <Function F>
using Csr = ByEngine<Role::Other, &Engine::access_csr, F, false>;
template <Function F>
using CsrImmediate = ByEngine<Role::Other, &Engine::access_csr, F, true>;
using FenceI = ByEngine<Role::Leave, &Engine::fence_instructions>;
using Ecall = ByEngine<Role::Leave, &Engine::call_system>;
using Ebreak = ByEngine<Role::Leave, &Engine::break_here>;
using Illegal = ByEngine<Role::Leave, &Engine::refuse>;

}  // namespace subutai::riscv
