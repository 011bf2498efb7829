#include "sw_stack/program/symbols.hpp"

#include <algorithm>

#include "io/symbol_names.hpp"

namespace subutai::guest {

std::optional<Module::Symbol> Module::find(std::string_view symbol_name) const {
  const auto found = std::ranges::find(file.symbols(), symbol_name, &Symbol::name);
  if (found == file.symbols().end()) return std::nullopt;
  Symbol symbol = *found;
  symbol.address += bias;
  return symbol;
}

Address Module::address_of(std::string_view symbol_name) const {
  return find(symbol_name).value_or(Symbol{}).address;
}

bool Module::holds(Address address) const {
  return std::ranges::any_of(file.segments(), [&](const io::ElfFile::Segment& segment) {
    return address - bias - segment.address < segment.size;
  });
}

const Module* Symbols::add(const MappedCode& code) {
  const io::ElfFile file(code.host_path);
  for (const io::ElfFile::Segment& segment : file.segments()) {
    if (!segment.executable || segment.file_offset < code.file_offset) continue;
    const Address begin = code.begin + (segment.file_offset - code.file_offset);
    const auto is_known = [&](const Module& module) { return module.has_code_at(begin); };
    if (begin >= code.end || std::ranges::any_of(modules_, is_known)) continue;
    const std::string_view name = file.soname().empty() ? code.host_path : file.soname();
    return &modules_.emplace_back(
        Module{file, code.host_path, io::library_name(name), begin - segment.address, begin,
               std::min(code.end, begin + segment.size), segment.file_offset});
  }
  return nullptr;
}

void Symbols::remove(Address begin, Address end) {
  modules_.remove_if(
      [&](const Module& module) { return begin <= module.code_begin && module.code_begin < end; });
}

const Module* Symbols::module_at(Address address) const {
  const auto found =
      std::ranges::find_if(modules_, [&](const Module& module) { return module.holds(address); });
  return found == modules_.end() ? nullptr : &*found;
}

std::optional<Module::Symbol> Symbols::symbol_at(Address address) const {
  const Module* module = module_at(address);
  if (module == nullptr) return std::nullopt;
  auto symbol = module->file.symbol_at(address - module->bias);
  if (symbol) symbol->address += module->bias;
  return symbol;
}

std::string Symbols::function_at(Address pc) const {
  if (const auto symbol = symbol_at(pc)) return io::short_name(symbol->name);
  const Module* module = module_at(pc);
  return module == nullptr ? "" : module->name;
}

std::string Symbols::variable_at(Address address) const {
  const auto symbol = symbol_at(address);
  return symbol ? io::name_inside(*symbol, address) : "";
}

}  // namespace subutai::guest
