#pragma once

// RV64GC without its compressed forms, as the specification lists it. A pattern gives the bits from
// 31 down to 0, with a dot for each that may be either.

#include <string_view>

#include "models/riscv/float_handlers.hpp"
#include "models/riscv/fusion.hpp"

namespace subutai::riscv::instruction_set {

using namespace integer;
using namespace floating;
using namespace rounded;

template <class K>
constexpr Encoding row(std::string_view pattern, Cycles HartParams::* cycles = nullptr) {
  Encoding encoding{.run = execute<K, false>,
                    .run_dependent = execute<K, takes_result(K::role)>,
                    .format = K::format,
                    .role = K::role,
                    .bytes = K::bytes,
                    .fusion = Common::place_of<K>(),
                    .function = K::function,
                    .cycles = cycles};
  for (const char bit : pattern) {
    if (bit == ' ') continue;
    encoding.mask = encoding.mask << 1 | (bit != '.' ? 1 : 0);
    encoding.match = encoding.match << 1 | (bit == '1' ? 1 : 0);
  }
  return encoding;
}

inline constexpr auto multiply = &HartParams::multiply_cycles;
inline constexpr auto divide = &HartParams::divide_cycles;
inline constexpr auto atomic = &HartParams::atomic_cycles;
inline constexpr auto simple = &HartParams::float_cycles;
inline constexpr auto slow = &HartParams::float_divide_cycles;

template <class F, Negate N>
using Fused = Arithmetic<F, MultiplyAdd, N>;
template <class F, class Integer>
using ConvertTo = ToInteger<to_integer<F, Integer>, Format::Rounded>;
template <class F, class Integer>
using ConvertFrom = ToFloat<from_integer<F, Integer>, Format::Rounded>;
template <class To, class From>
using Resize = Arithmetic<To, Convert, Negate::None, From>;

// clang-format off
inline constexpr auto base = std::to_array({
    /* lui       */ row<Upper<second>>(         "....... ..... ..... ... ..... 0110111"),
    /* auipc     */ row<Upper<add>>(            "....... ..... ..... ... ..... 0010111"),
    /* jal       */ row<Jal>(                   "....... ..... ..... ... ..... 1101111"),
    /* jalr      */ row<Jalr>(                  "....... ..... ..... 000 ..... 1100111"),
    /* beq       */ row<Branch<eq>>(            "....... ..... ..... 000 ..... 1100011"),
    /* bne       */ row<Branch<ne>>(            "....... ..... ..... 001 ..... 1100011"),
    /* blt       */ row<Branch<lt>>(            "....... ..... ..... 100 ..... 1100011"),
    /* bge       */ row<Branch<ge>>(            "....... ..... ..... 101 ..... 1100011"),
    /* bltu      */ row<Branch<ltu>>(           "....... ..... ..... 110 ..... 1100011"),
    /* bgeu      */ row<Branch<geu>>(           "....... ..... ..... 111 ..... 1100011"),
    /* lb        */ row<Load<int8_t>>(          "....... ..... ..... 000 ..... 0000011"),
    /* lh        */ row<Load<int16_t>>(         "....... ..... ..... 001 ..... 0000011"),
    /* lw        */ row<Load<int32_t>>(         "....... ..... ..... 010 ..... 0000011"),
    /* ld        */ row<Load<uint64_t>>(        "....... ..... ..... 011 ..... 0000011"),
    /* lbu       */ row<Load<uint8_t>>(         "....... ..... ..... 100 ..... 0000011"),
    /* lhu       */ row<Load<uint16_t>>(        "....... ..... ..... 101 ..... 0000011"),
    /* lwu       */ row<Load<uint32_t>>(        "....... ..... ..... 110 ..... 0000011"),
    /* sb        */ row<Store<uint8_t>>(        "....... ..... ..... 000 ..... 0100011"),
    /* sh        */ row<Store<uint16_t>>(       "....... ..... ..... 001 ..... 0100011"),
    /* sw        */ row<Store<uint32_t>>(       "....... ..... ..... 010 ..... 0100011"),
    /* sd        */ row<Store<uint64_t>>(       "....... ..... ..... 011 ..... 0100011"),
    /* addi      */ row<Immediate<add>>(        "....... ..... ..... 000 ..... 0010011"),
    /* slti      */ row<Immediate<lt>>(         "....... ..... ..... 010 ..... 0010011"),
    /* sltiu     */ row<Immediate<ltu>>(        "....... ..... ..... 011 ..... 0010011"),
    /* xori      */ row<Immediate<bit_xor>>(    "....... ..... ..... 100 ..... 0010011"),
    /* ori       */ row<Immediate<bit_or>>(     "....... ..... ..... 110 ..... 0010011"),
    /* andi      */ row<Immediate<bit_and>>(    "....... ..... ..... 111 ..... 0010011"),
    /* slli      */ row<Immediate<sll>>(        "000000. ..... ..... 001 ..... 0010011"),
    /* srli      */ row<Immediate<srl>>(        "000000. ..... ..... 101 ..... 0010011"),
    /* srai      */ row<Immediate<sra>>(        "010000. ..... ..... 101 ..... 0010011"),
    /* addiw     */ row<Immediate<addw>>(       "....... ..... ..... 000 ..... 0011011"),
    /* slliw     */ row<Immediate<sllw>>(       "0000000 ..... ..... 001 ..... 0011011"),
    /* srliw     */ row<Immediate<srlw>>(       "0000000 ..... ..... 101 ..... 0011011"),
    /* sraiw     */ row<Immediate<sraw>>(       "0100000 ..... ..... 101 ..... 0011011"),
    /* add       */ row<Register<add>>(         "0000000 ..... ..... 000 ..... 0110011"),
    /* sub       */ row<Register<sub>>(         "0100000 ..... ..... 000 ..... 0110011"),
    /* sll       */ row<Register<sll>>(         "0000000 ..... ..... 001 ..... 0110011"),
    /* slt       */ row<Register<lt>>(          "0000000 ..... ..... 010 ..... 0110011"),
    /* sltu      */ row<Register<ltu>>(         "0000000 ..... ..... 011 ..... 0110011"),
    /* xor       */ row<Register<bit_xor>>(     "0000000 ..... ..... 100 ..... 0110011"),
    /* srl       */ row<Register<srl>>(         "0000000 ..... ..... 101 ..... 0110011"),
    /* sra       */ row<Register<sra>>(         "0100000 ..... ..... 101 ..... 0110011"),
    /* or        */ row<Register<bit_or>>(      "0000000 ..... ..... 110 ..... 0110011"),
    /* and       */ row<Register<bit_and>>(     "0000000 ..... ..... 111 ..... 0110011"),
    /* addw      */ row<Register<addw>>(        "0000000 ..... ..... 000 ..... 0111011"),
    /* subw      */ row<Register<subw>>(        "0100000 ..... ..... 000 ..... 0111011"),
    /* sllw      */ row<Register<sllw>>(        "0000000 ..... ..... 001 ..... 0111011"),
    /* srlw      */ row<Register<srlw>>(        "0000000 ..... ..... 101 ..... 0111011"),
    /* sraw      */ row<Register<sraw>>(        "0100000 ..... ..... 101 ..... 0111011"),
    /* fence     */ row<Fence>(                 "....... ..... ..... 000 ..... 0001111"),
    /* fence.i   */ row<FenceI>(                "....... ..... ..... 001 ..... 0001111"),
    /* ecall     */ row<Ecall>(                 "0000000 00000 00000 000 00000 1110011"),
    /* ebreak    */ row<Ebreak>(                "0000000 00001 00000 000 00000 1110011"),
    /* csrrw     */ row<Csr<second>>(           "....... ..... ..... 001 ..... 1110011"),
    /* csrrs     */ row<Csr<bit_or>>(           "....... ..... ..... 010 ..... 1110011"),
    /* csrrc     */ row<Csr<and_not>>(          "....... ..... ..... 011 ..... 1110011"),
    /* csrrwi    */ row<CsrImmediate<second>>(  "....... ..... ..... 101 ..... 1110011"),
    /* csrrsi    */ row<CsrImmediate<bit_or>>(  "....... ..... ..... 110 ..... 1110011"),
    /* csrrci    */ row<CsrImmediate<and_not>>( "....... ..... ..... 111 ..... 1110011"),

    /* mul       */ row<Register<mul>>(         "0000001 ..... ..... 000 ..... 0110011", multiply),
    /* mulh      */ row<Register<mulh>>(        "0000001 ..... ..... 001 ..... 0110011", multiply),
    /* mulhsu    */ row<Register<mulhsu>>(      "0000001 ..... ..... 010 ..... 0110011", multiply),
    /* mulhu     */ row<Register<mulhu>>(       "0000001 ..... ..... 011 ..... 0110011", multiply),
    /* div       */ row<Register<integer::div>>("0000001 ..... ..... 100 ..... 0110011", divide),
    /* divu      */ row<Register<divu>>(        "0000001 ..... ..... 101 ..... 0110011", divide),
    /* rem       */ row<Register<rem>>(         "0000001 ..... ..... 110 ..... 0110011", divide),
    /* remu      */ row<Register<remu>>(        "0000001 ..... ..... 111 ..... 0110011", divide),
    /* mulw      */ row<Register<mulw>>(        "0000001 ..... ..... 000 ..... 0111011", multiply),
    /* divw      */ row<Register<divw>>(        "0000001 ..... ..... 100 ..... 0111011", divide),
    /* divuw     */ row<Register<divuw>>(       "0000001 ..... ..... 101 ..... 0111011", divide),
    /* remw      */ row<Register<remw>>(        "0000001 ..... ..... 110 ..... 0111011", divide),
    /* remuw     */ row<Register<remuw>>(       "0000001 ..... ..... 111 ..... 0111011", divide),
});

/// Bit 12 is set for a doubleword.
template <Address Bytes>
inline constexpr auto atomics = std::to_array({
    /* lr        */ row<LoadReserved<Bytes>>(    "00010.. 00000 ..... 01. ..... 0101111"),
    /* sc        */ row<StoreConditional<Bytes>>("00011.. ..... ..... 01. ..... 0101111", atomic),
    /* amoswap   */ row<Amo<Bytes, second>>(     "00001.. ..... ..... 01. ..... 0101111", atomic),
    /* amoadd    */ row<Amo<Bytes, add>>(        "00000.. ..... ..... 01. ..... 0101111", atomic),
    /* amoxor    */ row<Amo<Bytes, bit_xor>>(    "00100.. ..... ..... 01. ..... 0101111", atomic),
    /* amoand    */ row<Amo<Bytes, bit_and>>(    "01100.. ..... ..... 01. ..... 0101111", atomic),
    /* amoor     */ row<Amo<Bytes, bit_or>>(     "01000.. ..... ..... 01. ..... 0101111", atomic),
    /* amomin    */ row<Amo<Bytes, min>>(        "10000.. ..... ..... 01. ..... 0101111", atomic),
    /* amomax    */ row<Amo<Bytes, max>>(        "10100.. ..... ..... 01. ..... 0101111", atomic),
    /* amominu   */ row<Amo<Bytes, minu>>(       "11000.. ..... ..... 01. ..... 0101111", atomic),
    /* amomaxu   */ row<Amo<Bytes, maxu>>(       "11100.. ..... ..... 01. ..... 0101111", atomic),
});

/// Bit 12 is set for a double.
template <class F>
inline constexpr auto float_accesses = std::to_array({
    /* fl        */ row<LoadFloat<F>>(  "....... ..... ..... 01. ..... 0000111"),
    /* fs        */ row<StoreFloat<F>>( "....... ..... ..... 01. ..... 0100111"),
});

/// Bit 25 is set for a double.
template <class F>
inline constexpr auto float_operations = std::to_array({
    /* fmadd     */ row<Fused<F, Negate::None>>(          ".....0. ..... ..... ... ..... 1000011", simple),
    /* fmsub     */ row<Fused<F, Negate::Addend>>(        ".....0. ..... ..... ... ..... 1000111", simple),
    /* fnmsub    */ row<Fused<F, Negate::Product>>(       ".....0. ..... ..... ... ..... 1001011", simple),
    /* fnmadd    */ row<Fused<F, Negate::Both>>(          ".....0. ..... ..... ... ..... 1001111", simple),
    /* fadd      */ row<Arithmetic<F, Add>>(              "000000. ..... ..... ... ..... 1010011", simple),
    /* fsub      */ row<Arithmetic<F, Add, Negate::Second>>("000010. ..... ..... ... ..... 1010011", simple),
    /* fmul      */ row<Arithmetic<F, Multiply>>(         "000100. ..... ..... ... ..... 1010011", simple),
    /* fdiv      */ row<Arithmetic<F, Divide>>(           "000110. ..... ..... ... ..... 1010011", slow),
    /* fsqrt     */ row<Arithmetic<F, SquareRoot>>(       "010110. 00000 ..... ... ..... 1010011", slow),
    /* fsgnj     */ row<ToFloat<inject_sign<F, second>>>( "001000. ..... ..... 000 ..... 1010011"),
    /* fsgnjn    */ row<ToFloat<inject_sign<F, not_second>>>("001000. ..... ..... 001 ..... 1010011"),
    /* fsgnjx    */ row<ToFloat<inject_sign<F, bit_xor>>>("001000. ..... ..... 010 ..... 1010011"),
    /* fmin      */ row<ToFloat<select<F, ltu>>>(         "001010. ..... ..... 000 ..... 1010011", simple),
    /* fmax      */ row<ToFloat<select<F, geu>>>(         "001010. ..... ..... 001 ..... 1010011", simple),
    /* feq       */ row<ToInteger<compare<F, eq, true>>>( "101000. ..... ..... 010 ..... 1010011", simple),
    /* flt       */ row<ToInteger<compare<F, ltu>>>(      "101000. ..... ..... 001 ..... 1010011", simple),
    /* fle       */ row<ToInteger<compare<F, leu>>>(      "101000. ..... ..... 000 ..... 1010011", simple),
    /* fclass    */ row<ToInteger<classify<F>>>(          "111000. 00000 ..... 001 ..... 1010011", simple),
    /* fcvt.w.f  */ row<ConvertTo<F, int32_t>>(           "110000. 00000 ..... ... ..... 1010011", simple),
    /* fcvt.wu.f */ row<ConvertTo<F, uint32_t>>(          "110000. 00001 ..... ... ..... 1010011", simple),
    /* fcvt.l.f  */ row<ConvertTo<F, int64_t>>(           "110000. 00010 ..... ... ..... 1010011", simple),
    /* fcvt.lu.f */ row<ConvertTo<F, uint64_t>>(          "110000. 00011 ..... ... ..... 1010011", simple),
    /* fcvt.f.w  */ row<ConvertFrom<F, int32_t>>(         "110100. 00000 ..... ... ..... 1010011", simple),
    /* fcvt.f.wu */ row<ConvertFrom<F, uint32_t>>(        "110100. 00001 ..... ... ..... 1010011", simple),
    /* fcvt.f.l  */ row<ConvertFrom<F, int64_t>>(         "110100. 00010 ..... ... ..... 1010011", simple),
    /* fcvt.f.lu */ row<ConvertFrom<F, uint64_t>>(        "110100. 00011 ..... ... ..... 1010011", simple),
    /* fmv.x.f   */ row<ToInteger<move_to_integer<F>>>(   "111000. 00000 ..... 000 ..... 1010011"),
    /* fmv.f.x   */ row<ToFloat<move_from_integer<F>>>(   "111100. 00000 ..... 000 ..... 1010011"),
});

inline constexpr auto float_resizes = std::to_array({
    /* fcvt.s.d  */ row<Resize<float, double>>("0100000 00001 ..... ... ..... 1010011", simple),
    /* fcvt.d.s  */ row<Resize<double, float>>("0100001 00000 ..... ... ..... 1010011", simple),
});
// clang-format on

inline constexpr Encoding illegal = row<Illegal>("");

}  // namespace subutai::riscv::instruction_set
