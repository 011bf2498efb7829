#pragma once

#include <list>
#include <string>

#include "io/elf_file.hpp"
#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest {

/// A program or a library, where it was loaded.
struct Module {
  using Symbol = io::ElfFile::Symbol;

  /// Calls `visit` with each function at its loaded address, once for each of its names.
  void for_each_function(const auto& visit) const {
    for (Symbol symbol : file.symbols()) {
      symbol.address += bias;
      if (symbol.is_function && has_code_at(symbol.address)) visit(symbol);
    }
  }
  /// A function or variable, at its loaded address.
  std::optional<Symbol> find(std::string_view symbol_name) const;
  /// 0 if it has no such symbol.
  Address address_of(std::string_view symbol_name) const;
  bool has_code_at(Address pc) const { return code_begin <= pc && pc < code_end; }
  bool holds(Address address) const;

  io::ElfFile file;
  std::string host_path;
  std::string name;  ///< Such as `libgomp`.
  Address bias = 0;  ///< What loading added to its addresses.
  Address code_begin = 0;
  Address code_end = 0;
  std::uint64_t code_offset = 0;  ///< Of `code_begin`, in the file.
};

/// The names of the addresses in a running program.
class Symbols {
 public:
  /// Null if the mapping is not the code of an ELF file. A module never moves.
  const Module* add(const MappedCode& code);
  void remove(Address begin, Address end);

  /// In the order of loading.
  const std::list<Module>& modules() const { return modules_; }
  /// The one whose code or variables lie at this address, or null.
  const Module* module_at(Address address) const;
  std::optional<Module::Symbol> symbol_at(Address address) const;
  /// The function's short name, or else its file's. Empty outside all files.
  std::string function_at(Address pc) const;
  /// Such as `pool+0x28`. Empty if no symbol covers the address.
  std::string variable_at(Address address) const;

 private:
  std::list<Module> modules_;
};

}  // namespace subutai::guest
