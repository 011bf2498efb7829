#include "tests/programs/instruction_stream.hpp"

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <map>
#include <sstream>
#include <utility>

#include "tests/programs/corner_values.hpp"

namespace subutai::test {
namespace {

constexpr int memory_offset = offsetof(InstructionStream::State, memory);
constexpr int memory_bytes = sizeof(InstructionStream::State::memory);

/// In a pattern, $op is one of the mnemonics, and StepWriter explains the other $words.
struct Form {
  const char* mnemonics;
  const char* pattern;
};

// clang-format off
constexpr Form forms[] = {
    {"add sub sll slt sltu xor srl sra or and addw subw sllw srlw sraw", "$op $rd, $rs, $rs"},
    {"mul mulh mulhsu mulhu div divu rem remu mulw divw divuw remw remuw", "$op $rd, $rs, $rs"},
    {"addi slti sltiu xori ori andi addiw", "$op $rd, $rs, $imm12"},
    {"slli srli srai", "$op $rd, $rs, $shift6"},
    {"slliw srliw sraiw", "$op $rd, $rs, $shift5"},
    {"lui auipc", "$op $rd, $imm20"},
    {"lb lh lw ld lbu lhu lwu", "$op $rd, $address"},
    {"sb sh sw sd", "$op $rs, $address"},
    {"fence fence.tso fence.i", "$op"},

    {"beq bne blt bge bltu bgeu", "$op $rs, $rs, 1f; $nops xori $rd, $rs, 1; 1:"},
    {"beq bne blt bge bltu bgeu", "j 2f; 1: j 3f; $gap 2: $op $rs, $rs, 1b; xori $rd, $rs, 1; 3:"},
    {"jal", "$op $rd, 1f; $gap 1:"},
    {"jal", "j 2f; 1: j 3f; $gap 2: $op $rd, 1b; unimp; 3:"},
    {"jalr", "$op $rd, $target; $gap 1:"},

    {"amoswap amoadd amoxor amoand amoor amomin amomax amominu amomaxu", "$op.w$order $rd, $rs, $word"},
    {"amoswap amoadd amoxor amoand amoor amomin amomax amominu amomaxu", "$op.d$order $rd, $rs, $double"},
    // An SC may fail for no reason, so it is tried again. The one after it must fail.
    {"w d", "lla x10, $reserved; 1: lr.$op$order x11, (x10); sc.$op$order x12, x13, (x10);"
            "bnez x12, 1b; sc.$op $rd, x14, (x10)"},

    {"flw fld", "$op $fd, $address"},
    {"fsw fsd", "$op $fs, $address"},
    {"fadd fsub fmul fdiv", "$op.s $fd, $s, $s, $rm"},
    {"fadd fsub fmul fdiv", "$op.d $fd, $d, $d, $rm"},
    {"fmadd fmsub fnmadd fnmsub", "$op.s $fd, $s, $s, $s, $rm"},
    {"fmadd fmsub fnmadd fnmsub", "$op.d $fd, $d, $d, $d, $rm"},
    // What the product lost in rounding shows only if the two operations are fused.
    {"fmsub fnmsub", "fmv.s f1, $s; fmv.s f2, $s; fmul.s f3, f1, f2; $op.s $fd, f1, f2, f3, $rm"},
    {"fmsub fnmsub", "fmv.d f1, $d; fmv.d f2, $d; fmul.d f3, f1, f2; $op.d $fd, f1, f2, f3, $rm"},
    {"fsqrt.s", "$op $fd, $s, $rm"},
    {"fsqrt.d fcvt.s.d", "$op $fd, $d, $rm"},
    {"fcvt.d.s", "$op $fd, $s"},
    {"fsgnj fsgnjn fsgnjx fmin fmax", "$op.s $fd, $s, $s"},
    {"fsgnj fsgnjn fsgnjx fmin fmax", "$op.d $fd, $d, $d"},
    {"feq flt fle", "$op.s $rd, $s, $s"},
    {"feq flt fle", "$op.d $rd, $d, $d"},
    {"fcvt.w fcvt.wu fcvt.l fcvt.lu", "$op.s $rd, $s, $rm"},
    {"fcvt.w fcvt.wu fcvt.l fcvt.lu", "$op.d $rd, $d, $rm"},
    {"fcvt.s.w fcvt.s.wu fcvt.s.l fcvt.s.lu fcvt.d.l fcvt.d.lu", "$op $fd, $rs, $rm"},
    {"fcvt.d.w fcvt.d.wu fmv.w.x fmv.d.x", "$op $fd, $rs"},
    {"fclass.s fmv.x.w", "$op $rd, $s"},
    {"fclass.d fmv.x.d", "$op $rd, $d"},
    // A reserved rounding mode is replaced at once, since it makes the next operation illegal.
    {"csrrw csrrs csrrc", "$op $rd, $csr, $rs; fsrmi $rd, $mode"},
    {"csrrwi csrrsi csrrci", "$op $rd, $csr, $shift5; fsrmi $rd, $mode"},

    {"c.addi c.addiw c.li", "$op $crd, $imm6"},
    {"c.lui", "$op $notsp, $upper"},
    {"c.slli", "$op $crd, $cshift"},
    {"c.srli c.srai", "$op $cr, $cshift"},
    {"c.andi", "$op $cr, $imm6"},
    {"c.mv c.add", "$op $crd, $crd"},
    {"c.sub c.xor c.or c.and c.subw c.addw", "$op $cr, $cr"},
    {"c.addi4spn", "$op $cr, sp, $times4"},
    {"c.addi16sp", "$op sp, $times16"},
    {"c.nop", "$op"},
    {"c.lw c.sw", "$op $cr, $cword"},
    {"c.ld c.sd", "$op $cr, $cdouble"},
    {"c.fld c.fsd", "$op $cf, $cdouble"},
    {"c.lwsp c.swsp", "$op $crd, $spword"},
    {"c.ldsp c.sdsp", "$op $crd, $spdouble"},
    {"c.fldsp c.fsdsp", "$op $fs, $spdouble"},
    {"c.beqz c.bnez", "$op $cr, 1f; $cnops c.addi $crd, 1; 1:"},
    {"c.beqz c.bnez", "c.j 2f; 1: c.j 3f; $cnops 2: $op $cr, 1b; c.addi $crd, 1; 3:"},
    {"c.j", "$op 1f; $gap 1:"},
    {"c.j", "c.j 2f; 1: c.j 3f; $gap 2: $op 1b; c.unimp; 3:"},
    {"c.jr c.jalr", "$op $ctarget; $gap 1:"},
};
// clang-format on

/// Turns forms into assembly. Two registers are never written: the base and the loop counter.
class StepWriter {
 public:
  StepWriter(Random& random, int base, int counter)
      : random_(random), base_(base), counter_(counter) {
    for (const Form& form : forms) {
      std::istringstream names(form.mnemonics);
      for (std::string name; names >> name;) instructions_.emplace_back(name, form.pattern);
    }
  }

  std::string instruction() {
    const auto& [mnemonic, pattern] = instructions_[random_.below(instructions_.size())];
    std::string text;
    for (std::string_view rest = pattern; !rest.empty();) {
      if (rest.front() != '$') {
        text += rest.front();
        rest.remove_prefix(1);
        continue;
      }
      const std::string_view word = rest.substr(1, rest.find_first_of(" ,;.$", 1) - 1);
      text += word == "op" ? mnemonic : operands_.at(word)();
      rest.remove_prefix(1 + word.size());
    }
    if (mnemonic.starts_with("c.")) text = ".option rvc; " + text + "; .option norvc";
    return std::exchange(set_values_, "") + std::exchange(set_address_, "") + text + "\n";
  }

  /// A block that runs again takes the simulator's paths for what it has seen before.
  std::string loop() {
    std::string text = fmt::format("li x{}, {}\n9:\n", counter_, number(2, 12));
    for (int left = number(0, 3); left > 0; --left) text += instruction();
    return text + fmt::format("addi x{0}, x{0}, -1; bnez x{0}, 9b\n", counter_);
  }

 private:
  int number(int least, int most) { return between(random_, least, most); }
  std::string literal(int least, int most, int unit = 1) {
    return std::to_string(number(least, most) * unit);
  }
  std::string one_of(std::initializer_list<const char*> words) {
    return words.begin()[random_.below(words.size())];
  }

  std::string writable(int least, int most) {
    int index = base_;
    while (index == base_ || index == counter_) index = number(least, most);
    return fmt::format("x{}", index);
  }

  /// A register that mostly gets a new value, and otherwise keeps an earlier result.
  std::string integer(int least, int most) {
    std::string name = writable(least, most);
    if (random_.chance(0.7)) {
      set_values_ += fmt::format("li {}, {:#x}\n", name, corner_integer(random_));
    }
    return name;
  }

  std::string floating(std::uint64_t bits, int least = 0, int most = 31) {
    std::string name = fmt::format("f{}", number(least, most));
    if (random_.chance(0.9)) {
      set_values_ += fmt::format("li {0}, {1:#x}; fmv.d.x {2}, {0}\n", writable(1, 31), bits, name);
    }
    return name;
  }

  std::string boxed_single() {
    const std::uint64_t box = random_.chance(0.95) ? 0xffff'ffff : corner_bits(random_, 32);
    return floating(box << 32 | corner_float(random_, single_format));
  }

  std::string place(int alignment) {
    return fmt::format("state + {}",
                       memory_offset + number(0, (memory_bytes - 8) / alignment) * alignment);
  }

  std::string pointer(const std::string& target, int least = 1, int most = 31) {
    std::string name = writable(least, most);
    set_address_ = fmt::format("lla {}, {}\n", name, target);
    return name;
  }

  std::string data(const std::string& offset, int least = 1, int most = 31) {
    const std::string target = place(random_.chance(0.5) ? 8 : 1);
    return fmt::format("{}({})", offset, pointer(target + " - " + offset, least, most));
  }

  /// The label 1, or the byte after it, since a jump ignores the lowest bit.
  std::string jump_target() {
    const int offset = number(-2048, 2047);
    return fmt::format("{}({})", offset, pointer("1f + " + literal(-offset, 1 - offset)));
  }

  std::string filler(int most_halves, int value) {
    return fmt::format(".fill {}, 2, {};", number(0, random_.chance(0.2) ? most_halves : 3), value);
  }

  Random& random_;
  int base_;
  int counter_;
  std::vector<std::pair<std::string, std::string_view>> instructions_;
  std::string set_values_;
  std::string set_address_;  ///< Comes last, so that no value replaces it.

  // clang-format off
  const std::map<std::string_view, std::function<std::string()>> operands_{
      {"rd", [this] { return writable(0, 31); }},
      {"rs", [this] { return integer(0, 31); }},
      {"crd", [this] { return integer(1, 31); }},
      {"cr", [this] { return integer(8, 15); }},
      {"fd", [this] { return "f" + literal(0, 31); }},
      {"fs", [this] { return floating(random_.next()); }},
      {"cf", [this] { return floating(random_.next(), 8, 15); }},
      {"s", [this] { return boxed_single(); }},
      {"d", [this] { return floating(corner_float(random_, double_format)); }},
      {"rm", [this] { return one_of({"rne", "rtz", "rdn", "rup", "rmm", "dyn", "dyn"}); }},
      {"mode", [this] { return literal(0, 4); }},
      {"csr", [this] { return one_of({"fflags", "frm", "fcsr"}); }},
      {"order", [this] { return one_of({"", ".aq", ".rl", ".aqrl"}); }},
      {"imm6", [this] { return literal(-32, 31); }},
      {"imm12", [this] { return random_.chance(0.3) ? literal(-1, 1) : literal(-2048, 2047); }},
      {"imm20", [this] { return std::to_string(corner_bits(random_, 20)); }},
      {"shift5", [this] { return literal(0, 31); }},
      {"shift6", [this] { return literal(0, 63); }},
      {"cshift", [this] { return literal(1, 63); }},
      {"notsp", [this] { return writable(3, 31); }},
      {"upper", [this] { return random_.chance(0.5) ? literal(1, 31) : literal(0xfffe0, 0xfffff); }},
      {"times4", [this] { return literal(1, 255, 4); }},
      {"times16", [this] { return random_.chance(0.5) ? literal(1, 31, 16) : literal(-32, -1, 16); }},
      {"address", [this] { return data(literal(-2048, 2047)); }},
      {"cword", [this] { return data(literal(0, 31, 4), 8, 15); }},
      {"cdouble", [this] { return data(literal(0, 31, 8), 8, 15); }},
      {"spword", [this] { return data(literal(0, 63, 4), 2, 2); }},
      {"spdouble", [this] { return data(literal(0, 63, 8), 2, 2); }},
      {"word", [this] { return "(" + pointer(place(4)) + ")"; }},
      {"double", [this] { return "(" + pointer(place(8)) + ")"; }},
      {"reserved", [this] { return place(8); }},
      {"target", [this] { return jump_target(); }},
      {"ctarget", [this] { return pointer("1f"); }},
      {"gap", [this] { return filler(1000, 0); }},
      {"nops", [this] { return filler(2000, 1); }},
      {"cnops", [this] { return filler(120, 1); }},
  };
  // clang-format on
};

/// Writes the State and clears the flags, which would otherwise hide those of later instructions.
/// Its caller keeps x1.
std::string checkpoint_routine(int base) {
  std::string save;
  std::string restore;
  for (int index = 0; index < 32; ++index) {
    save += fmt::format("fsd f{}, {}(x{})\n", index, 256 + 8 * index, base);
    if (index == 1) continue;
    save += fmt::format("sd x{}, {}(x{})\n", index, 8 * index, base);
    restore += fmt::format("ld x{}, {}(x{})\n", index, 8 * index, base);
  }
  return fmt::format(
      "checkpoint:\n{0}frcsr a0; sd a0, 512(x{1}); fsflags x0\n"
      "li a0, 1; mv a1, x{1}; li a2, {2}; li a7, 64; ecall\n{3}ret\n",
      save, base, sizeof(InstructionStream::State), restore);
}

}  // namespace

InstructionStream::InstructionStream(std::uint64_t seed, std::size_t length)
    : base_(3 + static_cast<int>(seed % 2) * 2) {
  Random random = Random::keyed({seed});
  StepWriter writer(random, base_, base_ + 1);
  while (steps_.size() < length) {
    steps_.push_back(
        {random.chance(0.05) ? writer.loop() : writer.instruction(), random.chance(0.3)});
  }
}

std::string InstructionStream::assembly(std::size_t length) const {
  std::string text = fmt::format(
      ".data; .balign 4096; .skip {}; state: .skip {}\n"
      ".text; .option norelax; .option norvc\n{}.globl _start; _start:\n",
      4096 - memory_offset - memory_bytes / 2, sizeof(State), checkpoint_routine(base_));
  for (int index = 0; index < 32; ++index) {
    text += fmt::format("li x{0}, {0}; fmv.d.x f{0}, x{0}\n", index);
  }
  text += fmt::format("lla x{}, state\n", base_);
  for (std::size_t index = 0; index < length; ++index) {
    text += steps_[index].assembly;
    if (steps_[index].has_checkpoint || index + 1 == length) {
      text += fmt::format("sd x1, 8(x{0}); call checkpoint; ld x1, 8(x{0})\n", base_);
    }
  }
  return text + "li a0, 0; li a7, 93; ecall\n";
}

}  // namespace subutai::test
