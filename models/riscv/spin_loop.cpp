#include "models/riscv/spin_loop.hpp"

#include <bit>
#include <cstdlib>
#include <span>

#include "models/riscv/integer.hpp"

namespace subutai::riscv {
namespace {

constexpr Address longest_loop_bytes = 256;
/// Instructions that the search for a way round may look at.
constexpr int most_effort = 48;

/// A bit for each register.
using RegisterSet = std::uint64_t;

constexpr RegisterSet set_of(std::uint8_t number) {
  return number == 0 || number == discarded ? 0 : RegisterSet{1} << number;
}

RegisterSet read_by(const Instruction& instruction) {
  const Role role = instruction.role();
  const Op& op = instruction.op;
  if (role == Role::Register || role == Role::Branch) return set_of(op.rs1) | set_of(op.rs2);
  return role == Role::Immediate || role == Role::Load ? set_of(op.rs1) : 0;
}

RegisterSet written_by(const Instruction& instruction) {
  const Role role = instruction.role();
  return role == Role::Branch || role == Role::Fence ? 0 : set_of(instruction.op.rd);
}

bool is_counting(const Instruction& instruction) {
  const Function function = instruction.encoding->function;
  return instruction.role() == Role::Immediate && instruction.op.rd == instruction.op.rs1 &&
         instruction.op.imm != 0 && (function == integer::add || function == integer::addw);
}

}  // namespace

std::optional<SpinLoop> SpinLoop::find(Address head, Address last, const Decode& decode) {
  SpinLoop loop;
  int effort = most_effort;
  if (last - head > longest_loop_bytes || !loop.follow(head, last, decode, effort)) {
    return std::nullopt;
  }
  return loop.only_waits() ? std::optional(std::move(loop)) : std::nullopt;
}

// Looks for a way forward from `pc` to `last`, and passes a branch by before it tries taking it.
bool SpinLoop::follow(Address pc, Address last, const Decode& decode, int& effort) {
  const auto instruction = pc <= last && --effort >= 0 ? decode(pc) : std::nullopt;
  if (!instruction) return false;
  const Role role = instruction->role();
  if (role == Role::Leave || role == Role::Float || role == Role::Other) return false;
  if (role == Role::Jump && instruction->op.rd != discarded) return false;

  steps_.push_back({*instruction, pc == last});
  if (pc == last) return true;
  if (role != Role::Jump && follow(instruction->next_pc(), last, decode, effort)) return true;
  steps_.back().taken = true;
  const bool leads_forward =
      (role == Role::Branch || role == Role::Jump) && instruction->op.imm > 0;
  if (leads_forward && follow(instruction->target_pc(), last, decode, effort)) return true;
  steps_.pop_back();
  return false;
}

bool SpinLoop::only_waits() {
  RegisterSet inputs = 0, written = 0;
  for (const Step& step : steps_) {
    inputs |= read_by(step.instruction) & ~written;
    written |= written_by(step.instruction);
  }
  const RegisterSet carried = inputs & written;
  bool loads = false;
  for (const auto& [instruction, taken] : steps_) {
    const RegisterSet reads = read_by(instruction) & carried;
    if ((written_by(instruction) & carried) != 0) {
      if (!is_counting(instruction) || counter(instruction.op.rd) != nullptr) return false;
      counters_.push_back(instruction);
    } else if (std::popcount(reads) > (instruction.role() == Role::Branch ? 1 : 0)) {
      return false;
    }
    loads = loads || instruction.role() == Role::Load;
  }
  // A loop that counts and looks at nothing is a delay, which is work like any other.
  return loads || counters_.empty();
}

const Instruction* SpinLoop::counter(std::uint8_t number) const {
  for (const Instruction& instruction : counters_) {
    if (instruction.op.rd == number) return &instruction;
  }
  return nullptr;
}

std::uint64_t SpinLoop::try_round(RegisterFile& x, const Peek& peek, std::size_t first) const {
  std::uint64_t rounds = never;
  for (const auto& [instruction, taken] : std::span(steps_).subspan(first)) {
    const Op& op = instruction.op;
    const Function function = instruction.encoding->function;
    switch (instruction.role()) {
      case Role::Register:
        x[op.rd] = function(x[op.rs1], x[op.rs2]);
        break;
      case Role::Immediate:
        x[op.rd] = function(x[op.rs1], op.imm);
        break;
      case Role::Upper:
        x[op.rd] = function(op.pc, op.imm);
        break;
      case Role::Load: {
        const auto bytes = peek(x[op.rs1] + op.imm, instruction.encoding->bytes);
        if (!bytes) return 0;
        x[op.rd] = function(*bytes, 0);
        break;
      }
      case Role::Branch:
        if ((function(x[op.rs1], x[op.rs2]) != 0) != taken) return 0;
        rounds = std::min(rounds, rounds_alike(op, x));
        break;
      default:
        break;
    }
  }
  return rounds;
}

bool SpinLoop::holds_for_ever(Address pc, RegisterFile x, const Peek& peek) const {
  const auto step =
      std::ranges::find(steps_, pc, [](const Step& s) { return s.instruction.op.pc; });
  return step != steps_.end() && try_round(x, peek, step - steps_.begin()) == never &&
         try_round(x, peek) == never;
}

// A comparison cannot change before the counter reaches the other operand or wraps round.
std::uint64_t SpinLoop::rounds_alike(const Op& branch, const RegisterFile& x) const {
  const bool is_first = counter(branch.rs1) != nullptr;
  const Instruction* stepping = counter(is_first ? branch.rs1 : branch.rs2);
  if (stepping == nullptr) return never;
  const std::uint64_t value = x[stepping->op.rd];
  const bool is_word = stepping->encoding->function == integer::addw;
  if (is_word && value != integer::sext32(value)) return 1;

  const std::uint64_t half = std::uint64_t{1} << (is_word ? 31 : 63);
  std::uint64_t distance = never;
  for (const auto mark : {x[is_first ? branch.rs2 : branch.rs1], std::uint64_t{0}, half, -half}) {
    distance = std::min(distance, stepping->op.imm > 0 ? mark - value : value - mark);
  }
  return std::max<std::uint64_t>(distance / std::abs(stepping->op.imm), 1);
}

void SpinLoop::count(RegisterFile& x, std::uint64_t rounds) const {
  for (const Instruction& stepping : counters_) {
    x[stepping.op.rd] = stepping.encoding->function(x[stepping.op.rd], rounds * stepping.op.imm);
  }
}

}  // namespace subutai::riscv
