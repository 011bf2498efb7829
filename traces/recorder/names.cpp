#include "traces/recorder/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <boost/core/demangle.hpp>
#include <cstring>

namespace subutai::recorder {
namespace {

constexpr std::size_t longest_name = 80;

std::string as_word(std::string text) {
  if (text.size() > longest_name) text.erase(0, text.size() - longest_name);
  const auto unfit = [](char letter) { return letter <= ' ' || letter > '~' || letter == '#'; };
  std::ranges::replace_if(text, unfit, '_');
  return text.empty() ? "unknown" : text;
}

/// Drops whatever stands in brackets, and the return type.
std::string without_details(std::string_view text) {
  std::string name;
  int depth = 0;
  for (; !text.empty() && depth >= 0; text.remove_prefix(1)) {
    if (depth == 0 && text.starts_with("{lambda")) return name + "lambda";
    if (depth == 0 && text.starts_with("::operator")) return name;
    const char letter = text.front();
    if (std::strchr("<([{", letter) != nullptr) {
      ++depth;
    } else if (std::strchr(">)]}", letter) != nullptr) {
      --depth;
    } else if (depth == 0 && letter == ' ') {
      if (text.starts_with(" const") || text.starts_with(" [") || text.starts_with(" &")) break;
      name.clear();
    } else if (depth == 0) {
      name += letter;
    }
  }
  return name;
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

}  // namespace

std::string short_name(std::string_view symbol) {
  // Compilers add `.0` to a function's static variables, and `.part.0` to its clones.
  std::string text(symbol.substr(0, symbol.find_first_of(".@")));
  if (!text.starts_with("_Z")) return as_word(text);
  text = boost::core::demangle(text.c_str());
  boost::replace_all(text, "(anonymous namespace)::", "");
  boost::replace_all(text, ") const::", ")::");
  // A lambda that std::thread runs is usually inlined into a template that names it.
  constexpr std::string_view invoker = "std::thread::_Invoker<std::tuple<";
  if (const auto start = text.find(invoker); start != std::string::npos) {
    const std::string inner = without_details(text.substr(start + invoker.size()));
    if (inner.ends_with("lambda")) return as_word(inner);
  }
  return as_word(without_details(text));
}

void Names::note(const Entry& entry) {
  if (entry.tag == Tag::Module) {
    modules_.push_back({entry.object, entry.value, entry.compute_ns, {}});
    // The cache is cleared, since the new module may have the addresses of an unloaded one.
    code_.clear();
  } else if (entry.tag == Tag::Path && !modules_.empty()) {
    const std::array words{entry.object, entry.value};
    const auto* text = reinterpret_cast<const char*>(words.data());
    modules_.back().path.append(text, strnlen(text, sizeof words));
  } else if (entry.tag == Tag::Frame && !first_users_.contains(entry.object)) {
    // A return address may lie just past the end of the calling function.
    const Code& code = describe(entry.value - 1);
    if (!code.is_wrapper) first_users_[entry.object] = code.name;
  }
}

const Names::Module* Names::module_at(std::uint64_t address) const {
  const auto latest = std::find_if(modules_.rbegin(), modules_.rend(), [&](const Module& module) {
    return module.first <= address && address <= module.last;
  });
  return latest == modules_.rend() ? nullptr : &*latest;
}

std::optional<ElfFile::Symbol> Names::symbol_at(std::uint64_t address) {
  const Module* module = module_at(address);
  if (module == nullptr) return std::nullopt;
  ElfFile& file = files_.try_emplace(module->path, module->path).first->second;
  std::optional<ElfFile::Symbol> symbol = file.symbol_at(address - module->bias);
  if (symbol) symbol->address += module->bias;
  return symbol;
}

const Names::Code& Names::describe(std::uint64_t address) {
  const auto [place, is_new] = code_.try_emplace(address);
  Code& code = place->second;
  if (!is_new) return code;
  const Module* module = module_at(address);
  std::string file = module == nullptr ? "" : std::filesystem::path(module->path).filename();
  file = file.substr(0, file.find(".so"));
  const auto symbol = symbol_at(address);
  code.name = symbol ? short_name(symbol->name) : as_word(file);
  code.is_wrapper = file == "libc" || starts_with_any(file, {"libstdc++", "libc++", "libgcc"}) ||
                    starts_with_any(code.name, {"std::", "__gnu_cxx::", "__gthread", "__glibcxx",
                                                "boost::", "_start"});
  return code;
}

std::string Names::object_name(std::uint64_t address, std::string_view kind) {
  if (const auto symbol = symbol_at(address)) {
    const std::string name = short_name(symbol->name);
    const std::uint64_t offset = address - symbol->address;
    return offset == 0 ? name : fmt::format("{}+{:#x}", name, offset);
  }
  const auto user = first_users_.find(address);
  return user == first_users_.end() ? std::string(kind) : fmt::format("{}.{}", user->second, kind);
}

}  // namespace subutai::recorder
