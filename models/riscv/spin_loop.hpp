#pragma once

#include <array>
#include <functional>
#include <vector>

#include "models/riscv/decoder.hpp"

namespace subutai::riscv {

/// With a place for `discarded`.
using RegisterFile = std::array<std::uint64_t, 33>;

/// A short loop that stores nothing, and in which one round hands nothing to the next but counters:
/// registers that it steps by a constant and only compares. While memory stays as it is, each round
/// therefore does what the last did, until a counter reaches what it is compared with.
class SpinLoop {
 public:
  using Decode = std::function<std::optional<Instruction>(Address pc)>;
  /// Gives nothing for a load that would not hit.
  using Peek = std::function<std::optional<std::uint64_t>(Address address, Address bytes)>;

  /// The loop from `head` to the branch at `last`, if it is one.
  static std::optional<SpinLoop> find(Address head, Address last, const Decode& decode);

  struct Step {
    Instruction instruction;
    bool taken = false;
  };
  const std::vector<Step>& steps() const { return steps_; }

  /// Runs a round on `x`, from step `first`. Returns how many rounds, with this one, are sure to
  /// stay in the loop: 0 if this one does not, and `never` if only a store can end it.
  std::uint64_t try_round(RegisterFile& x, const Peek& peek, std::size_t first = 0) const;
  /// Whether a hart at `pc` would stay in the loop until another's store.
  bool holds_for_ever(Address pc, RegisterFile x, const Peek& peek) const;
  /// Steps the counters in `x` as that many rounds would.
  void count(RegisterFile& x, std::uint64_t rounds) const;

 private:
  bool follow(Address pc, Address last, const Decode& decode, int& effort);
  bool only_waits();
  const Instruction* counter(std::uint8_t number) const;
  std::uint64_t rounds_alike(const Op& branch, const RegisterFile& x) const;

  std::vector<Step> steps_;
  std::vector<Instruction> counters_;
};

}  // namespace subutai::riscv
