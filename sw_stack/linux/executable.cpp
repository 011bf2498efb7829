#include "sw_stack/linux/executable.hpp"

#include <libelf.h>
#include <sys/mman.h>

#include <algorithm>
#include <memory>

#include "sim/errors.hpp"
#include "sw_stack/linux/files/files.hpp"
#include "sw_stack/linux/layout.hpp"

namespace subutai::guest {
namespace {

constexpr std::string_view how_to_compile =
    "compile it with `riscv64-linux-gnu-gcc -O2 -pthread program.c -o program`";

std::string machine_name(unsigned machine) {
  switch (machine) {
    case EM_X86_64:
      return "x86-64";
    case EM_386:
      return "32-bit x86";
    case EM_AARCH64:
      return "arm64";
    case EM_ARM:
      return "32-bit Arm";
    case EM_RISCV:
      return "32-bit or big-endian RISC-V";
    default:
      return fmt::format("ELF machine {}", machine);
  }
}

class ExecutableReader {
 public:
  ExecutableReader(Mappable& file, const std::string& name) : name_(name) {
    read_image(file, sizeof(Elf64_Ehdr));
    check_identity();
    read_image(file, file.size());
  }

  Executable read() {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(image_.data(), image_.size()),
                                                  elf_end);
    const Elf64_Ehdr* header = elf ? elf64_getehdr(elf.get()) : nullptr;
    if (header == nullptr) damaged("its header cannot be read");
    check_header(*header);
    const Elf64_Phdr* rows = elf64_getphdr(elf.get());
    if (rows == nullptr) damaged("its program headers cannot be read");

    Executable program{.position_independent = header->e_type == ET_DYN,
                       .entry = header->e_entry,
                       .header_count = header->e_phnum};
    for (const Elf64_Phdr& row : std::span(rows, header->e_phnum)) {
      if (row.p_type == PT_LOAD && row.p_memsz > 0) add_segment(program, row, header->e_phoff);
      if (row.p_type == PT_INTERP) program.interpreter = read_interpreter(row);
      if (row.p_type == PT_GNU_STACK) program.executable_stack = (row.p_flags & PF_X) != 0;
    }
    check_entry(program);
    return program;
  }

 private:
  void read_image(Mappable& file, std::size_t bytes) {
    image_.resize(bytes);
    image_.resize(file.read_at(0, std::as_writable_bytes(std::span(image_))));
  }

  [[noreturn]] void damaged(std::string_view why) const {
    throw InputError("{}: the ELF file is damaged: {}; build it or copy it again", name_, why);
  }

  bool in_file(std::uint64_t offset, std::uint64_t bytes) const {
    return offset <= image_.size() && bytes <= image_.size() - offset;
  }

  void check_identity() const {
    if (image_.starts_with("#!")) {
      throw InputError(
          "{}: this is a script, and a simulated program cannot start others; name the riscv64 "
          "program that the script runs",
          name_);
    }
    if (!image_.starts_with(ELFMAG))
      throw InputError("{}: this is no ELF program; if it is source code, {}", name_,
                       how_to_compile);
    if (image_.size() < sizeof(Elf64_Ehdr)) damaged("it ends inside its header");
    // These fields lie in the same place in every class of ELF file.
    const bool little_endian = image_[EI_DATA] != ELFDATA2MSB;
    const auto byte = [&](bool second) -> unsigned {
      return static_cast<unsigned char>(image_[offsetof(Elf64_Ehdr, e_machine) + (second ? 1 : 0)]);
    };
    const unsigned machine = byte(!little_endian) | byte(little_endian) << 8;
    if (machine == EM_RISCV && little_endian && image_[EI_CLASS] != ELFCLASS32) return;
    throw InputError(
        "{}: this program is for {}, but the cores execute riscv64; {}, or record it on its own "
        "machine with `subutai-vp record -o FILE -- PROGRAM ARG...` and run the trace",
        name_, machine_name(machine), how_to_compile);
  }

  void check_header(const Elf64_Ehdr& header) const {
    if (header.e_type == ET_REL)
      throw InputError("{}: this is an object file; link it into a program first", name_);
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN) damaged("its type is not a program's");
    if (header.e_phentsize != sizeof(Elf64_Phdr) || header.e_phnum == PN_XNUM ||
        header.e_phoff % alignof(Elf64_Phdr) != 0)
      damaged("its program headers have the wrong form");
    if (!in_file(header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)) ||
        !in_file(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)))
      damaged(fmt::format("it is cut short at {} bytes", image_.size()));
  }

  void add_segment(Executable& program, const Elf64_Phdr& row, std::uint64_t headers_offset) const {
    if (row.p_filesz > 0 && !in_file(row.p_offset, row.p_filesz))
      damaged("a segment reaches past the end of the file");
    if (row.p_filesz > row.p_memsz) damaged("a segment is larger in the file than in memory");
    if (row.p_filesz > 0 && (row.p_vaddr - row.p_offset) % riscv::page_bytes != 0)
      damaged("a segment is not aligned with its place in the file");
    const Address base = program.position_independent ? layout::position_independent_program : 0;
    const Address room = layout::mappings_top - base;
    if (row.p_vaddr > room || row.p_memsz > room - row.p_vaddr ||
        base + row.p_vaddr < layout::lowest)
      damaged(fmt::format("a segment at {:#x} is outside a program's memory", row.p_vaddr));
    if (!program.segments.empty() &&
        row.p_vaddr < program.segments.back().address + program.segments.back().memory_bytes)
      damaged("its segments overlap or are out of order");

    const auto if_set = [&](Elf64_Word flag, int bit) {
      return (row.p_flags & flag) != 0 ? bit : 0;
    };
    program.segments.push_back(
        {row.p_vaddr, row.p_memsz, row.p_offset, row.p_filesz,
         if_set(PF_R, PROT_READ) | if_set(PF_W, PROT_WRITE) | if_set(PF_X, PROT_EXEC)});
    if (headers_offset - row.p_offset < row.p_filesz)
      program.headers = row.p_vaddr + (headers_offset - row.p_offset);
  }

  std::string read_interpreter(const Elf64_Phdr& row) const {
    if (row.p_filesz < 2 || row.p_filesz > riscv::page_bytes ||
        !in_file(row.p_offset, row.p_filesz) || image_[row.p_offset] == '\0' ||
        image_[row.p_offset + row.p_filesz - 1] != '\0')
      damaged("the name of its loader cannot be read");
    return &image_[row.p_offset];
  }

  void check_entry(const Executable& program) const {
    if (program.segments.empty()) damaged("it has nothing to load");
    if (program.entry == 0 && program.position_independent)
      throw InputError("{}: this is a shared library; name a program that uses it", name_);
    const bool in_code = std::ranges::any_of(program.segments, [&](const auto& segment) {
      return (segment.protection & PROT_EXEC) != 0 &&
             program.entry - segment.address < segment.file_bytes;
    });
    if (!in_code) damaged("its entry point is not in its code");
  }

  const std::string& name_;
  std::string image_;
};

}  // namespace

Address Executable::begin() const { return riscv::page_of(segments.front().address); }

Address Executable::end() const {
  return layout::round_up_to_page(segments.back().address + segments.back().memory_bytes);
}

Executable read_executable(Mappable& file, const std::string& name) {
  return ExecutableReader(file, name).read();
}

}  // namespace subutai::guest
