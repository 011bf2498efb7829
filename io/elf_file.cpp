#include "io/elf_file.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

namespace subutai::io {

/// One section's entries, and the strings that they refer to.
struct ElfFile::Table {
  std::string_view string_at(std::size_t offset) const {
    const char* text = elf_strptr(elf, strings, offset);
    return text == nullptr ? "" : text;
  }

  Elf* elf;
  Elf_Data* entries;
  std::size_t strings;
};

ElfFile::ElfFile(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable)) return;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  elf_version(EV_CURRENT);
  // It is read and not mapped, so that a later change to the file does no harm.
  elf_.reset(elf_begin(descriptor, ELF_C_READ, nullptr), elf_end);
  is_32_bit_ = gelf_getclass(elf_.get()) == ELFCLASS32;
  if (gelf_getclass(elf_.get()) == ELFCLASS64) {
    read_segments();
    read_sections();
  }
  elf_cntl(elf_.get(), ELF_C_FDDONE);
  close(descriptor);
}

void ElfFile::read_segments() {
  GElf_Phdr header;
  for (int number = 0; gelf_getphdr(elf_.get(), number, &header) != nullptr; ++number) {
    if (header.p_type == PT_INTERP) has_interpreter_ = true;
    if (header.p_type == PT_LOAD) {
      segments_.push_back(
          {header.p_vaddr, header.p_memsz, header.p_offset, (header.p_flags & PF_X) != 0});
    }
  }
}

void ElfFile::read_sections() {
  for (Elf_Scn* section = elf_nextscn(elf_.get(), nullptr); section != nullptr;
       section = elf_nextscn(elf_.get(), section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const auto table = [&] {
      return Table{elf_.get(), elf_getdata(section, nullptr), header.sh_link};
    };
    if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) read_symbols(table());
    if (header.sh_type == SHT_DYNAMIC) read_soname(table());
  }
}

void ElfFile::read_symbols(const Table& table) {
  GElf_Sym entry;
  for (int number = 0; gelf_getsym(table.entries, number, &entry) != nullptr; ++number) {
    const int type = GELF_ST_TYPE(entry.st_info);
    const bool imported = entry.st_shndx == SHN_UNDEF;
    if (!imported && entry.st_size == 0) continue;
    const std::string_view name = table.string_at(entry.st_name);
    const Symbol symbol{entry.st_value, entry.st_size, name.substr(0, name.find('@')),
                        type == STT_FUNC};
    if (imported) {
      imports_.push_back(symbol.name);
    } else if (type == STT_TLS) {
      thread_locals_.push_back(symbol);
    } else if (type == STT_OBJECT || type == STT_FUNC) {
      symbols_.push_back(symbol);
    }
  }
}

void ElfFile::read_soname(const Table& table) {
  GElf_Dyn entry;
  for (int number = 0; gelf_getdyn(table.entries, number, &entry) != nullptr; ++number) {
    if (entry.d_tag == DT_SONAME) soname_ = table.string_at(entry.d_un.d_val);
  }
}

bool ElfFile::imports(std::string_view name) const {
  return std::ranges::find(imports_, name) != imports_.end();
}

std::optional<std::uint64_t> ElfFile::thread_local_offset(std::string_view name) const {
  const auto variable = std::ranges::find(thread_locals_, name, &Symbol::name);
  return variable == thread_locals_.end() ? std::nullopt : std::optional(variable->address);
}

std::optional<ElfFile::Symbol> ElfFile::symbol_at(std::uint64_t address) const {
  if (by_address_.empty()) {
    by_address_ = symbols_;
    std::ranges::sort(by_address_, {},
                      [](const Symbol& one) { return std::tie(one.address, one.name, one.size); });
  }
  const auto after = std::ranges::upper_bound(by_address_, address, {}, &Symbol::address);
  if (after == by_address_.begin()) return std::nullopt;
  const Symbol& symbol = *std::prev(after);
  return address - symbol.address < symbol.size ? std::optional(symbol) : std::nullopt;
}

}  // namespace subutai::io
