#pragma once

#include <string>
#include <vector>

#include "sim/types.hpp"

namespace subutai::guest {

class Mappable;

/// What Linux needs to know of an ELF file to load it. Addresses are the file's own.
struct Executable {
  struct Segment {
    Address address = 0;
    std::uint64_t memory_bytes = 0;
    std::uint64_t file_offset = 0;
    std::uint64_t file_bytes = 0;
    int protection = 0;
  };

  bool position_independent = false;
  Address entry = 0;
  std::vector<Segment> segments{};  ///< At least one, and by rising address.
  Address headers = 0;              ///< Where its program headers are once it is loaded.
  std::size_t header_count = 0;
  std::string interpreter{};  ///< Its dynamic loader. Empty if it is static.
  bool executable_stack = false;

  // The pages that its segments span.
  Address begin() const;
  Address end() const;
};

/// Throws InputError, which starts with `name` and says what to do, unless the file is a sound
/// riscv64 Linux program.
Executable read_executable(Mappable& file, const std::string& name);

}  // namespace subutai::guest
