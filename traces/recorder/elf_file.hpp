#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "io/mapped_file.hpp"

namespace subutai::recorder {

/// The little that the recorder needs from a program or library. Any other file has no symbols.
class ElfFile {
 public:
  struct Symbol {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::string_view name;
  };

  explicit ElfFile(const std::filesystem::path& path) : file_(path) {}

  /// Whether it is a program that starts without the dynamic loader.
  bool is_static() const;
  bool is_32_bit() const;
  /// The variable or function that covers this link-time address.
  std::optional<Symbol> symbol_at(std::uint64_t address);

 private:
  void read_symbols();

  io::MappedFile file_;
  std::optional<std::vector<Symbol>> symbols_;  // By address.
};

}  // namespace subutai::recorder
