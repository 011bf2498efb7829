#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace subutai::test {

/// A program of random RV64GC instructions, which writes its whole state to standard output after
/// every few of them. It does not after each, so that instructions also meet inside one block.
class InstructionStream {
 public:
  /// What one checkpoint writes. Loads and stores stay in `memory`, which straddles two pages.
  struct State {
    std::array<std::uint64_t, 32> x;
    std::array<std::uint64_t, 32> f;
    std::uint64_t fcsr;
    std::array<std::uint64_t, 32> memory;
  };

  /// One instruction under test, with those that set up its operands.
  struct Step {
    std::string assembly;
    bool has_checkpoint = false;
  };

  InstructionStream(std::uint64_t seed, std::size_t length);

  const std::vector<Step>& steps() const { return steps_; }

  /// The program of the first `length` steps. The last of them always has a checkpoint.
  std::string assembly(std::size_t length) const;

 private:
  int base_;  ///< The register that points to the State.
  std::vector<Step> steps_;
};

}  // namespace subutai::test
