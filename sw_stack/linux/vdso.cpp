#include "sw_stack/linux/vdso.hpp"

#include <elf.h>
#include <sys/mman.h>

#include <algorithm>

#include "sw_stack/linux/layout.hpp"

namespace subutai::guest {
namespace {

struct VdsoFunction {
  std::string_view name;
  std::uint32_t call = 0;
};

// Unwinders recognize a signal frame by the first function's first two instructions.
constexpr std::array<VdsoFunction, 5> vdso_functions = {{
    {"__vdso_rt_sigreturn", 139},
    {"__vdso_clock_gettime", Vdso::first_call + 113},
    {"__vdso_clock_getres", Vdso::first_call + 114},
    {"__vdso_getcpu", Vdso::first_call + 168},
    {"__vdso_gettimeofday", Vdso::first_call + 169},
}};

using VdsoCode = std::array<std::uint32_t, 4>;

/// `li a7, call; ecall; ret; nop`
constexpr VdsoCode code_that_calls(std::uint32_t call) {
  return {call << 20 | 0x893, 0x73, 0x8067, 0x13};
}

/// The version that programs ask for, and the ELF hash of its name.
constexpr std::string_view vdso_version = "LINUX_4.15";
constexpr Elf64_Word vdso_version_hash = 0xae77f75;

/// The whole file.
struct VdsoImage {
  static constexpr std::uint32_t symbol_count = vdso_functions.size() + 1;

  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 2> segments;
  std::array<Elf64_Dyn, 10> dynamic;
  std::array<Elf64_Sym, symbol_count> symbols;
  /// With one bucket, whose chain leads through all the symbols.
  struct Hash {
    std::uint32_t bucket_count, chain_count, bucket;
    std::array<std::uint32_t, symbol_count> chain;
  } hash;
  Elf64_Verdef version;
  Elf64_Verdaux version_name;
  std::array<Elf64_Half, symbol_count> symbol_versions;
  std::array<char, 160> strings;
  std::array<VdsoCode, vdso_functions.size()> code;
};

void add_vdso_header(VdsoImage& image) {
  Elf64_Ehdr& header = image.header;
  std::ranges::copy(std::string_view(ELFMAG), header.e_ident);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_version = EV_CURRENT;
  header.e_type = ET_DYN;
  header.e_machine = EM_RISCV;
  header.e_flags = EF_RISCV_FLOAT_ABI_DOUBLE;
  header.e_ehsize = sizeof(Elf64_Ehdr);
  header.e_phoff = offsetof(VdsoImage, segments);
  header.e_phentsize = sizeof(Elf64_Phdr);
  header.e_phnum = 2;
  constexpr auto dynamic = offsetof(VdsoImage, dynamic);
  image.segments = {{
      {PT_LOAD, PF_R | PF_X, 0, 0, 0, sizeof image, sizeof image, riscv::page_bytes},
      {PT_DYNAMIC, PF_R, dynamic, dynamic, dynamic, sizeof image.dynamic, sizeof image.dynamic, 8},
  }};
}

void add_vdso_symbols(VdsoImage& image) {
  std::string strings(1, '\0');
  const auto add_string = [&](std::string_view text) {
    const auto offset = static_cast<Elf64_Word>(strings.size());
    strings.append(text).push_back('\0');
    return offset;
  };
  image.dynamic = {{{DT_SONAME, {add_string("linux-vdso.so.1")}},
                    {DT_HASH, {offsetof(VdsoImage, hash)}},
                    {DT_STRTAB, {offsetof(VdsoImage, strings)}},
                    {DT_STRSZ, {sizeof image.strings}},
                    {DT_SYMTAB, {offsetof(VdsoImage, symbols)}},
                    {DT_SYMENT, {sizeof(Elf64_Sym)}},
                    {DT_VERDEF, {offsetof(VdsoImage, version)}},
                    {DT_VERDEFNUM, {1}},
                    {DT_VERSYM, {offsetof(VdsoImage, symbol_versions)}},
                    {DT_NULL, {0}}}};
  constexpr Elf64_Half version_index = VER_NDX_GLOBAL + 1;
  image.version = {VER_DEF_CURRENT,      0, version_index, 1, vdso_version_hash,
                   sizeof image.version, 0};
  image.version_name = {add_string(vdso_version), 0};
  image.symbol_versions.fill(version_index);
  image.hash = {1, VdsoImage::symbol_count, VdsoImage::symbol_count - 1, {}};
  for (std::uint32_t n = 0; n < vdso_functions.size(); ++n) {
    image.code[n] = code_that_calls(vdso_functions[n].call);
    image.symbols[n + 1] = {.st_name = add_string(vdso_functions[n].name),
                            .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                            .st_other = STV_DEFAULT,
                            .st_shndx = 1,
                            .st_value = offsetof(VdsoImage, code) + n * sizeof(VdsoCode),
                            .st_size = sizeof(VdsoCode)};
    image.hash.chain[n + 1] = n;
  }
  strings.copy(image.strings.data(), image.strings.size());
}

}  // namespace

Vdso map_vdso(AddressSpace& memory) {
  VdsoImage image{};
  add_vdso_header(image);
  add_vdso_symbols(image);
  const Address begin = layout::mappings_top;
  const Address end = begin + riscv::page_bytes;
  memory.map({.begin = begin, .end = end, .protection = PROT_WRITE, .label = "[vdso]"});
  memory.put(begin, image);
  memory.protect(begin, end, PROT_READ | PROT_EXEC);
  return {begin, begin + offsetof(VdsoImage, code)};
}

}  // namespace subutai::guest
