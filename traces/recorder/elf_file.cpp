#include "traces/recorder/elf_file.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <tuple>

namespace subutai::recorder {
namespace {

const Elf64_Ehdr* elf_header(const io::MappedFile& file, int word_class = ELFCLASS64) {
  const auto header = file.items<Elf64_Ehdr>(0, 1);
  const bool matches = !header.empty() && std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) == 0 &&
                       header[0].e_ident[EI_CLASS] == word_class;
  return matches ? header.data() : nullptr;
}

}  // namespace

bool ElfFile::is_32_bit() const { return elf_header(file_, ELFCLASS32) != nullptr; }

bool ElfFile::is_static() const {
  const Elf64_Ehdr* header = elf_header(file_);
  if (header == nullptr) return false;
  const auto segments = file_.items<Elf64_Phdr>(header->e_phoff, header->e_phnum);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type == PT_INTERP) return false;
    if (segment.p_type != PT_DYNAMIC) continue;
    // The dynamic loader, run as a program, has no interpreter either; but it has a library name.
    const auto tags =
        file_.items<Elf64_Dyn>(segment.p_offset, segment.p_filesz / sizeof(Elf64_Dyn));
    if (std::ranges::count(tags, DT_SONAME, &Elf64_Dyn::d_tag) > 0) return false;
  }
  return !segments.empty();
}

void ElfFile::read_symbols() {
  symbols_.emplace();
  const Elf64_Ehdr* header = elf_header(file_);
  if (header == nullptr) return;
  const auto sections = file_.items<Elf64_Shdr>(header->e_shoff, header->e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    if (table.sh_link >= sections.size()) continue;
    const Elf64_Shdr& strings = sections[table.sh_link];
    const auto text = file_.items<char>(strings.sh_offset, strings.sh_size);
    for (const auto& entry :
         file_.items<Elf64_Sym>(table.sh_offset, table.sh_size / sizeof(Elf64_Sym))) {
      const int type = ELF64_ST_TYPE(entry.st_info);
      if (type != STT_OBJECT && type != STT_FUNC) continue;
      if (entry.st_size == 0 || entry.st_shndx == SHN_UNDEF || entry.st_name >= text.size())
        continue;
      const char* name = &text[entry.st_name];
      symbols_->push_back(
          {entry.st_value, entry.st_size, {name, strnlen(name, text.size() - entry.st_name)}});
    }
  }
  std::ranges::sort(*symbols_, {},
                    [](const Symbol& one) { return std::tie(one.address, one.name); });
}

std::optional<ElfFile::Symbol> ElfFile::symbol_at(std::uint64_t address) {
  if (!symbols_) read_symbols();
  const auto after = std::ranges::upper_bound(*symbols_, address, {}, &Symbol::address);
  if (after == symbols_->begin()) return std::nullopt;
  const Symbol& symbol = *std::prev(after);
  return address - symbol.address < symbol.size ? std::optional(symbol) : std::nullopt;
}

}  // namespace subutai::recorder
