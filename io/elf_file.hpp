#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

struct Elf;

namespace subutai::io {

/// The segments and symbols of a program or library. Any other file has neither. Addresses are
/// those of link time.
class ElfFile {
 public:
  struct Symbol {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::string_view name;  ///< Mangled, and without its version.
    bool is_function = false;
  };
  /// One that gets loaded.
  struct Segment {
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    std::uint64_t file_offset = 0;
    bool executable = false;
  };

  explicit ElfFile(const std::filesystem::path& path);

  /// Whether it is a program that starts without the dynamic loader.
  bool is_static() const { return !segments_.empty() && !has_interpreter_ && soname_.empty(); }
  bool is_32_bit() const { return is_32_bit_; }
  /// A library's own name, such as "libc.so.6".
  std::string_view soname() const { return soname_; }
  std::span<const Segment> segments() const { return segments_; }
  /// The functions and variables that it defines, each with all its aliases and versions.
  std::span<const Symbol> symbols() const { return symbols_; }
  /// Whether it uses a symbol that another file must define.
  bool imports(std::string_view name) const;
  /// Where a thread-local variable lies in this file's block of them.
  std::optional<std::uint64_t> thread_local_offset(std::string_view name) const;
  /// The variable or function that covers this address. Of several names it takes the last in the
  /// alphabet, which is one without leading underscores.
  std::optional<Symbol> symbol_at(std::uint64_t address) const;

 private:
  struct Table;

  void read_segments();
  void read_sections();
  void read_symbols(const Table& table);
  void read_soname(const Table& table);

  std::shared_ptr<Elf> elf_;  // Owns the names.
  bool is_32_bit_ = false;
  bool has_interpreter_ = false;
  std::string_view soname_;
  std::vector<Segment> segments_;
  std::vector<Symbol> symbols_;
  std::vector<Symbol> thread_locals_;
  std::vector<std::string_view> imports_;
  mutable std::vector<Symbol> by_address_;  // Sorted at the first search, since few runs need one.
};

}  // namespace subutai::io
