#pragma once

#include <functional>
#include <list>
#include <string>

#include "io/elf_file.hpp"
#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest {

/// A program or a library, where it was loaded.
struct Module {
  /// Calls `visit` with the name and address of each function, once for each of its names.
  void for_each_function(const std::function<void(std::string_view, Address)>& visit) const;
  /// 0 if it has no such function.
  Address function_named(std::string_view wanted) const;
  bool has_code_at(Address pc) const { return code_begin <= pc && pc < code_end; }

  io::ElfFile file;
  std::string name;  ///< Such as `libgomp`.
  Address bias = 0;  ///< What loading added to its addresses.
  Address code_begin = 0;
  Address code_end = 0;
};

/// The names of the addresses in a running program.
class Symbols {
 public:
  /// Null if the mapping is not the code of an ELF file. A module never moves.
  const Module* add(const MappedCode& code);
  void remove(Address begin, Address end);

  const std::list<Module>& modules() const { return modules_; }
  const Module* module_at(Address pc) const;
  /// The function's short name, or else its file's. Empty outside all files.
  std::string function_at(Address pc) const;
  /// Such as `pool+0x28`. Empty if no symbol covers the address.
  std::string variable_at(Address address) const;

 private:
  std::list<Module> modules_;
};

}  // namespace subutai::guest
