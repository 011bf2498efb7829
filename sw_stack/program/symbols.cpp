#include "sw_stack/program/symbols.hpp"

#include <algorithm>

#include "io/symbol_names.hpp"

namespace subutai::guest {

void Module::for_each_function(const std::function<void(std::string_view, Address)>& visit) const {
  for (const io::ElfFile::Symbol& symbol : file.symbols()) {
    if (symbol.is_function && has_code_at(symbol.address + bias))
      visit(symbol.name, symbol.address + bias);
  }
}

Address Module::function_named(std::string_view wanted) const {
  const auto symbol = std::ranges::find(file.symbols(), wanted, &io::ElfFile::Symbol::name);
  return symbol == file.symbols().end() || !symbol->is_function ? 0 : symbol->address + bias;
}

const Module* Symbols::add(const MappedCode& code) {
  const io::ElfFile file(code.host_path);
  for (const io::ElfFile::Segment& segment : file.segments()) {
    if (!segment.executable || segment.file_offset < code.file_offset) continue;
    const Address begin = code.begin + (segment.file_offset - code.file_offset);
    if (begin >= code.end || module_at(begin) != nullptr) continue;
    const std::string_view path = file.soname().empty() ? code.host_path : file.soname();
    return &modules_.emplace_back(Module{file, io::library_name(path), begin - segment.address,
                                         begin, std::min(code.end, begin + segment.size)});
  }
  return nullptr;
}

void Symbols::remove(Address begin, Address end) {
  modules_.remove_if(
      [&](const Module& module) { return begin <= module.code_begin && module.code_begin < end; });
}

const Module* Symbols::module_at(Address pc) const {
  const auto found =
      std::ranges::find_if(modules_, [&](const Module& module) { return module.has_code_at(pc); });
  return found == modules_.end() ? nullptr : &*found;
}

std::string Symbols::function_at(Address pc) const {
  const Module* module = module_at(pc);
  if (module == nullptr) return "";
  const auto symbol = module->file.symbol_at(pc - module->bias);
  return symbol ? io::short_name(symbol->name) : module->name;
}

std::string Symbols::variable_at(Address address) const {
  for (const Module& module : modules_) {
    const Address linked = address - module.bias;
    const auto holds_it = [&](const io::ElfFile::Segment& segment) {
      return linked - segment.address < segment.size;
    };
    if (std::ranges::none_of(module.file.segments(), holds_it)) continue;
    if (const auto symbol = module.file.symbol_at(linked)) return io::name_inside(*symbol, linked);
  }
  return "";
}

}  // namespace subutai::guest
