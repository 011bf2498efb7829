// The C extension: each 16-bit instruction is a short name for a 32-bit one.

#include <array>

#include "models/riscv/decoder.hpp"
#include "models/riscv/registers.hpp"

namespace subutai::riscv {
namespace {

using Bits = std::uint32_t;

enum class Opcode : std::uint8_t {
  Load = 0x03,
  LoadFp = 0x07,
  OpImm = 0x13,
  OpImm32 = 0x1b,
  Store = 0x23,
  StoreFp = 0x27,
  Op = 0x33,
  Lui = 0x37,
  Op32 = 0x3b,
  Branch = 0x63,
  Jalr = 0x67,
  Jal = 0x6f,
  System = 0x73,
};

constexpr Bits reserved = 0;
constexpr Bits sp = abi::sp;

constexpr Bits r_type(Opcode opcode, Bits funct3, Bits funct7, Bits rd, Bits rs1, Bits rs2) {
  return funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | static_cast<Bits>(opcode);
}
constexpr Bits i_type(Opcode opcode, Bits funct3, Bits rd, Bits rs1, Bits imm) {
  return imm << 20 | r_type(opcode, funct3, 0, rd, rs1, 0);
}
constexpr Bits s_type(Opcode opcode, Bits funct3, Bits rs1, Bits rs2, Bits imm) {
  return r_type(opcode, funct3, field(imm, 11, 5), field(imm, 4, 0), rs1, rs2);
}
constexpr Bits b_type(Bits funct3, Bits rs1, Bits imm) {
  return s_type(Opcode::Branch, funct3, rs1, 0,
                field(imm, 12, 12) << 11 | field(imm, 10, 1) << 1 | field(imm, 11, 11));
}
constexpr Bits j_type(Bits imm) {
  return field(imm, 20, 20) << 31 | field(imm, 10, 1) << 21 | field(imm, 11, 11) << 20 |
         field(imm, 19, 12) << 12 | static_cast<Bits>(Opcode::Jal);
}

/// The fields of a compressed instruction. A short register is one of x8 to x15.
struct Compressed {
  Bits bits;

  /// Bits `high` to `low`, moved so that the lowest is bit `to`.
  Bits at(int high, int low, int to = 0) const { return field(bits, high, low) << to; }

  Bits funct3() const { return at(15, 13); }
  Bits rd() const { return at(11, 7); }
  Bits rs2() const { return at(6, 2); }
  Bits short_rs1() const { return 8 + at(9, 7); }
  Bits short_rs2() const { return 8 + at(4, 2); }
  Bits shift() const { return at(12, 12, 5) | at(6, 2); }
  Bits imm() const { return sign_extend(shift(), 6); }
};

Bits expand_quadrant_0(Compressed c) {
  const Bits word = c.at(12, 10, 3) | c.at(6, 6, 2) | c.at(5, 5, 6);
  const Bits doubleword = c.at(12, 10, 3) | c.at(6, 5, 6);
  switch (c.funct3()) {
    case 0: {  // c.addi4spn
      const Bits imm = c.at(12, 11, 4) | c.at(10, 7, 6) | c.at(6, 6, 2) | c.at(5, 5, 3);
      return imm == 0 ? reserved : i_type(Opcode::OpImm, 0, c.short_rs2(), sp, imm);
    }
    case 1:  // c.fld
      return i_type(Opcode::LoadFp, 3, c.short_rs2(), c.short_rs1(), doubleword);
    case 2:  // c.lw
      return i_type(Opcode::Load, 2, c.short_rs2(), c.short_rs1(), word);
    case 3:  // c.ld
      return i_type(Opcode::Load, 3, c.short_rs2(), c.short_rs1(), doubleword);
    case 5:  // c.fsd
      return s_type(Opcode::StoreFp, 3, c.short_rs1(), c.short_rs2(), doubleword);
    case 6:  // c.sw
      return s_type(Opcode::Store, 2, c.short_rs1(), c.short_rs2(), word);
    case 7:  // c.sd
      return s_type(Opcode::Store, 3, c.short_rs1(), c.short_rs2(), doubleword);
    default:
      return reserved;
  }
}

Bits expand_arithmetic(Compressed c) {
  const Bits rd = c.short_rs1();
  switch (c.at(11, 10)) {
    case 0:  // c.srli
      return i_type(Opcode::OpImm, 5, rd, rd, c.shift());
    case 1:  // c.srai
      return i_type(Opcode::OpImm, 5, rd, rd, 0x400 | c.shift());
    case 2:  // c.andi
      return i_type(Opcode::OpImm, 7, rd, rd, c.imm());
    default:
      break;
  }
  const Bits which = c.at(6, 5);
  const Bits funct7 = which == 0 ? 0x20 : 0;
  if (c.at(12, 12) == 0) {  // c.sub, c.xor, c.or and c.and
    constexpr std::array<Bits, 4> funct3{0, 4, 6, 7};
    return r_type(Opcode::Op, funct3[which], funct7, rd, rd, c.short_rs2());
  }
  // c.subw and c.addw
  return which < 2 ? r_type(Opcode::Op32, 0, funct7, rd, rd, c.short_rs2()) : reserved;
}

Bits expand_upper(Compressed c) {
  if (c.shift() == 0) return reserved;
  if (c.rd() != sp) return c.imm() << 12 | r_type(Opcode::Lui, 0, 0, c.rd(), 0, 0);  // c.lui
  // c.addi16sp
  const Bits imm = c.at(12, 12, 9) | c.at(6, 6, 4) | c.at(5, 5, 6) | c.at(4, 3, 7) | c.at(2, 2, 5);
  return i_type(Opcode::OpImm, 0, sp, sp, sign_extend(imm, 10));
}

Bits expand_quadrant_1(Compressed c) {
  switch (c.funct3()) {
    case 0:  // c.addi
      return i_type(Opcode::OpImm, 0, c.rd(), c.rd(), c.imm());
    case 1:  // c.addiw
      return c.rd() == 0 ? reserved : i_type(Opcode::OpImm32, 0, c.rd(), c.rd(), c.imm());
    case 2:  // c.li
      return i_type(Opcode::OpImm, 0, c.rd(), 0, c.imm());
    case 3:
      return expand_upper(c);
    case 4:
      return expand_arithmetic(c);
    case 5: {  // c.j
      const Bits offset = c.at(12, 12, 11) | c.at(11, 11, 4) | c.at(10, 9, 8) | c.at(8, 8, 10) |
                          c.at(7, 7, 6) | c.at(6, 6, 7) | c.at(5, 3, 1) | c.at(2, 2, 5);
      return j_type(sign_extend(offset, 12));
    }
    default: {  // c.beqz and c.bnez
      const Bits offset =
          c.at(12, 12, 8) | c.at(11, 10, 3) | c.at(6, 5, 6) | c.at(4, 3, 1) | c.at(2, 2, 5);
      return b_type(c.funct3() - 6, c.short_rs1(), sign_extend(offset, 9));
    }
  }
}

Bits expand_jump_or_add(Compressed c) {
  const Bits variant = c.at(12, 12);
  // c.mv and c.add
  if (c.rs2() != 0) return r_type(Opcode::Op, 0, 0, c.rd(), variant * c.rd(), c.rs2());
  if (c.rd() != 0) return i_type(Opcode::Jalr, 0, variant, c.rd(), 0);  // c.jr and c.jalr
  return variant == 0 ? reserved : i_type(Opcode::System, 0, 0, 0, 1);  // c.ebreak
}

Bits expand_quadrant_2(Compressed c) {
  const Bits load_word = c.at(12, 12, 5) | c.at(6, 4, 2) | c.at(3, 2, 6);
  const Bits load_doubleword = c.at(12, 12, 5) | c.at(6, 5, 3) | c.at(4, 2, 6);
  const Bits store_doubleword = c.at(12, 10, 3) | c.at(9, 7, 6);
  switch (c.funct3()) {
    case 0:  // c.slli
      return i_type(Opcode::OpImm, 1, c.rd(), c.rd(), c.shift());
    case 1:  // c.fldsp
      return i_type(Opcode::LoadFp, 3, c.rd(), sp, load_doubleword);
    case 2:  // c.lwsp
      return c.rd() == 0 ? reserved : i_type(Opcode::Load, 2, c.rd(), sp, load_word);
    case 3:  // c.ldsp
      return c.rd() == 0 ? reserved : i_type(Opcode::Load, 3, c.rd(), sp, load_doubleword);
    case 4:
      return expand_jump_or_add(c);
    case 5:  // c.fsdsp
      return s_type(Opcode::StoreFp, 3, sp, c.rs2(), store_doubleword);
    case 6:  // c.swsp
      return s_type(Opcode::Store, 2, sp, c.rs2(), c.at(12, 9, 2) | c.at(8, 7, 6));
    default:  // c.sdsp
      return s_type(Opcode::Store, 3, sp, c.rs2(), store_doubleword);
  }
}

}  // namespace

std::uint32_t expand(std::uint16_t bits) {
  constexpr std::array quadrants{expand_quadrant_0, expand_quadrant_1, expand_quadrant_2};
  return quadrants[bits & 3](Compressed{bits});
}

}  // namespace subutai::riscv
