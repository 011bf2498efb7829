#pragma once

// Just enough of an assembler for short tests. Branches count in instructions.

#include <cstdint>
#include <vector>

namespace subutai::riscv::assembly {

using Word = std::uint32_t;
using Code = std::vector<Word>;

inline constexpr Word zero = 0, t0 = 5, t1 = 6, t2 = 7, a0 = 10, a1 = 11, a2 = 12, a3 = 13;

constexpr Word r(Word opcode, Word funct3, Word funct7, Word rd, Word rs1, Word rs2) {
  return funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode;
}
constexpr Word i(Word opcode, Word funct3, Word rd, Word rs1, int imm) {
  return static_cast<Word>(imm) << 20 | r(opcode, funct3, 0, rd, rs1, 0);
}
constexpr Word branch(Word funct3, Word rs1, Word rs2, int instructions) {
  const auto offset = static_cast<Word>(4 * instructions);
  return r(0x63, funct3, (offset >> 12 & 1) << 6 | (offset >> 5 & 63),
           (offset & 30) | (offset >> 11 & 1), rs1, rs2);
}

constexpr Word addi(Word rd, Word rs1, int imm) { return i(0x13, 0, rd, rs1, imm); }
constexpr Word addiw(Word rd, Word rs1, int imm) { return i(0x1b, 0, rd, rs1, imm); }
constexpr Word mul(Word rd, Word rs1, Word rs2) { return r(0x33, 0, 1, rd, rs1, rs2); }
constexpr Word divu(Word rd, Word rs1, Word rs2) { return r(0x33, 5, 1, rd, rs1, rs2); }
constexpr Word ld(Word rd, Word rs1, int imm = 0) { return i(0x03, 3, rd, rs1, imm); }
constexpr Word sd(Word rs2, Word rs1) { return r(0x23, 3, 0, 0, rs1, rs2); }
constexpr Word beq(Word rs1, Word rs2, int by) { return branch(0, rs1, rs2, by); }
constexpr Word bne(Word rs1, Word rs2, int by) { return branch(1, rs1, rs2, by); }
constexpr Word blt(Word rs1, Word rs2, int by) { return branch(4, rs1, rs2, by); }
constexpr Word jr(Word rs1) { return i(0x67, 0, zero, rs1, 0); }
constexpr Word lr(Word rd, Word rs1) { return r(0x2f, 3, 0x08, rd, rs1, 0); }
constexpr Word sc(Word rd, Word rs2, Word rs1) { return r(0x2f, 3, 0x0c, rd, rs1, rs2); }
constexpr Word amoadd(Word rd, Word rs2, Word rs1) { return r(0x2f, 3, 0, rd, rs1, rs2); }
constexpr Word csrr(Word rd, int csr) { return i(0x73, 2, rd, zero, csr); }

// On doubles, into f0 from f1, f2 and f3, with the thread's rounding mode.
inline constexpr Word fadd = r(0x53, 7, 0x01, 0, 1, 2);
inline constexpr Word fmul = r(0x53, 7, 0x09, 0, 1, 2);
inline constexpr Word fdiv = r(0x53, 7, 0x0d, 0, 1, 2);
inline constexpr Word fmadd = r(0x43, 7, 3 << 2 | 1, 0, 1, 2);

inline constexpr Word nop = addi(zero, zero, 0);
inline constexpr Word fence_i = 0x100f;
inline constexpr Word ecall = 0x73;

}  // namespace subutai::riscv::assembly
