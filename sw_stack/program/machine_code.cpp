#include "sw_stack/program/machine_code.hpp"

namespace subutai::guest {
namespace {

/// An instruction's fields, as the RISC-V specification lays them out.
struct Encoding {
  std::uint32_t field(int high, int low) const { return word >> low & ((2U << (high - low)) - 1); }
  /// All ones from bit `to` upwards if bit `from` is set.
  Address sign(int from, int to) const { return Address{0} - (Address{field(from, from)} << to); }

  Address length() const { return field(1, 0) == 3 ? 4 : 2; }
  std::uint32_t rd() const { return field(11, 7); }
  std::uint32_t rs1() const { return field(19, 15); }

  bool is_jal() const { return field(6, 0) == 0x6f; }
  bool is_jalr() const { return field(6, 0) == 0x67; }
  bool is_auipc() const { return field(6, 0) == 0x17; }
  bool is_c_j() const { return (word & 0xe003) == 0xa001; }
  bool is_c_jalr() const { return (word & 0xf07f) == 0x9002 && rd() != 0; }
  bool is_sd_of_ra() const { return (word & 0x81ff'f07f) == 0x0011'3023; }
  bool is_c_sdsp_of_ra() const { return (word & 0xe07f) == 0xe006; }

  Address i_immediate() const { return sign(31, 11) | field(30, 20); }
  Address u_immediate() const { return sign(31, 31) | field(30, 12) << 12; }
  Address sd_offset() const { return field(30, 25) << 5 | field(11, 7); }
  Address c_sdsp_offset() const { return field(9, 7) << 6 | field(12, 10) << 3; }
  Address jal_offset() const {
    return sign(31, 20) | field(19, 12) << 12 | field(20, 20) << 11 | field(30, 21) << 1;
  }
  Address c_j_offset() const {
    return sign(12, 11) | field(8, 8) << 10 | field(10, 9) << 8 | field(6, 6) << 7 |
           field(7, 7) << 6 | field(2, 2) << 5 | field(11, 11) << 4 | field(5, 3) << 1;
  }

  std::uint32_t word;
};

}  // namespace

std::uint32_t MachineCode::at(Address address) const {
  if (!module_.has_code_at(address)) return 0;
  const auto halves =
      file_.items<std::uint16_t>(address - module_.code_begin + module_.code_offset, 2);
  return halves.size() < 2 ? 0 : halves[0] | std::uint32_t{halves[1]} << 16;
}

std::vector<MachineCode::Jump> MachineCode::jumps_in(Address begin, Address size) const {
  std::vector<Jump> jumps;
  for (Address pc = begin; pc - begin < size && module_.has_code_at(pc);) {
    const Encoding here{at(pc)};
    if (here.is_jal()) jumps.push_back({pc + here.jal_offset(), here.rd() != 0});
    if (here.is_c_j()) jumps.push_back({pc + here.c_j_offset(), false});
    if (const Encoding next{at(pc + 4)};
        here.is_auipc() && next.is_jalr() && next.rs1() == here.rd())
      jumps.push_back({pc + here.u_immediate() + next.i_immediate(), next.rd() != 0});
    pc += here.length();
  }
  return jumps;
}

bool MachineCode::follows_call(Address address) const {
  const Encoding full{at(address - 4)};
  return ((full.is_jal() || full.is_jalr()) && full.rd() == riscv::abi::ra) ||
         Encoding{at(address - 2)}.is_c_jalr();
}

// Compilers put the return address into the top word of a frame, whose size is a multiple of 16.
std::optional<Address> MachineCode::return_address_offset(Address pc) const {
  constexpr Address longest_function = 16'384;
  for (Address back = 2; back <= longest_function; back += 2) {
    const Encoding here{at(pc - back)};
    if (!here.is_sd_of_ra() && !here.is_c_sdsp_of_ra()) continue;
    const Address offset = here.is_sd_of_ra() ? here.sd_offset() : here.c_sdsp_offset();
    if (offset % 16 == 8) return offset;
  }
  return std::nullopt;
}

}  // namespace subutai::guest
