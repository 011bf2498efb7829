#include "sw_stack/linux/loader.hpp"

#include <elf.h>
#include <sys/mman.h>

#include <cstring>
#include <filesystem>

#include "sim/errors.hpp"
#include "sw_stack/linux/executable.hpp"
#include "sw_stack/linux/files/files.hpp"
#include "sw_stack/linux/layout.hpp"

namespace subutai::guest {
namespace {

using AuxiliaryVector = std::vector<std::array<std::uint64_t, 2>>;

/// A bit for each extension, by its letter.
constexpr std::uint64_t capabilities_of(std::string_view extensions) {
  std::uint64_t bits = 0;
  for (const char letter : extensions) bits |= std::uint64_t{1} << (letter - 'a');
  return bits;
}

void map_segments(AddressSpace& memory, const Executable& program,
                  const std::shared_ptr<Mappable>& file, Address base) {
  for (const Executable::Segment& segment : program.segments) {
    const Address begin = base + segment.address;
    const Address end = layout::round_up_to_page(begin + segment.memory_bytes);
    const Address first_page = riscv::page_of(begin);
    memory.map({first_page, end, PROT_WRITE});
    if (segment.file_bytes > 0) {
      const Address zeros = begin + segment.file_bytes;
      const Address file_end = layout::round_up_to_page(zeros);
      memory.map({first_page, file_end, PROT_WRITE, file, riscv::page_of(segment.file_offset)});
      if (segment.memory_bytes > segment.file_bytes)
        memory.write(zeros, std::vector<std::byte>(file_end - zeros));
    }
    memory.protect(first_page, end, segment.protection);
  }
}

/// Builds the first stack, from the top down.
class FirstStack {
 public:
  FirstStack(AddressSpace& memory, bool executable) : memory_(memory) {
    memory.map({.begin = layout::stack_top - layout::stack_bytes,
                .end = layout::stack_top,
                .protection = PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0),
                .label = "[stack]"});
  }

  Address push(std::span<const std::byte> bytes, Address alignment = 1) {
    top_ = (top_ - bytes.size()) / alignment * alignment;
    memory_.write(top_, bytes);
    return top_;
  }

  Address push(const std::string& text) {
    return push(std::as_bytes(std::span(text.c_str(), text.size() + 1)));
  }

  /// Returns the strings' addresses, which rise, and then a null pointer.
  std::vector<Address> push(const std::vector<std::string>& strings) {
    std::vector<Address> addresses(strings.size() + 1);
    for (std::size_t n = strings.size(); n-- > 0;) addresses[n] = push(strings[n]);
    return addresses;
  }

 private:
  AddressSpace& memory_;
  Address top_ = layout::stack_top - sizeof(Address);
};

/// Returns the stack pointer.
Address push_arguments(FirstStack stack, const Invocation& invocation, AuxiliaryVector auxiliary,
                       Random& random) {
  std::vector<std::string> words = invocation.arguments;
  words.insert(words.begin(), name_seen_by(invocation));
  auxiliary.push_back({AT_EXECFN, stack.push(words.front())});
  const std::vector<Address> environment = stack.push(invocation.environment);
  std::vector<Address> table = stack.push(words);
  const std::array seed{random.next(), random.next()};
  auxiliary.push_back({AT_RANDOM, stack.push(std::as_bytes(std::span(seed)))});
  auxiliary.push_back({AT_NULL, 0});

  table.insert(table.begin(), words.size());
  table.insert(table.end(), environment.begin(), environment.end());
  for (const auto& pair : auxiliary) table.insert(table.end(), pair.begin(), pair.end());
  return stack.push(std::as_bytes(std::span(table)), 16);
}

std::shared_ptr<Mappable> open_program(const Invocation& invocation, Files& files) {
  try {
    return files.program();
  } catch (const SystemCallError& error) {
    throw InputError("{}: cannot read the program: {}", invocation.program,
                     std::strerror(error.number));
  }
}

std::shared_ptr<Mappable> open_interpreter(const Invocation& invocation, Files& files,
                                           const std::string& path) {
  try {
    if (auto file = files.open_mappable(path)) return file;
    throw SystemCallError{ENOEXEC};
  } catch (const SystemCallError&) {
    throw InputError(
        "{}: its dynamic loader {} is not in {}; name the folder of its libraries with --sysroot, "
        "install Debian's libc6-riscv64-cross, or link the program with -static",
        invocation.program, path, invocation.sysroot);
  }
}

void load_interpreter(LoadedProgram& loaded, AddressSpace& memory,
                      const std::shared_ptr<Mappable>& file) {
  const Executable interpreter = read_executable(*file, file->host_path());
  const auto room = memory.mappings().find_room(interpreter.end());
  if (!interpreter.position_independent || !interpreter.interpreter.empty() || !room)
    throw InputError("{}: this is no dynamic loader; check --sysroot", file->host_path());
  map_segments(memory, interpreter, file, *room);
  loaded.entry = *room + interpreter.entry;
  loaded.interpreter_begin = *room;
  loaded.interpreter_end = *room + interpreter.end();
}

}  // namespace

std::string name_seen_by(const Invocation& invocation) {
  return std::filesystem::path(invocation.program).filename();
}

LoadedProgram load_program(const Invocation& invocation, Files& files, AddressSpace& memory,
                           Random& random) try {
  const auto file = open_program(invocation, files);
  const Executable program = read_executable(*file, invocation.program);
  const Address base = program.position_independent ? layout::position_independent_program : 0;
  map_segments(memory, program, file, base);
  LoadedProgram loaded{
      .entry = base + program.entry, .heap_begin = base + program.end(), .vdso = map_vdso(memory)};
  if (!program.interpreter.empty())
    load_interpreter(loaded, memory, open_interpreter(invocation, files, program.interpreter));
  const AuxiliaryVector auxiliary = {{AT_SYSINFO_EHDR, loaded.vdso.begin},
                                     {AT_HWCAP, capabilities_of("imafdc")},
                                     {AT_PAGESZ, riscv::page_bytes},
                                     {AT_CLKTCK, 100},
                                     {AT_PHDR, base + program.headers},
                                     {AT_PHENT, sizeof(Elf64_Phdr)},
                                     {AT_PHNUM, program.header_count},
                                     {AT_BASE, loaded.interpreter_begin},
                                     {AT_FLAGS, 0},
                                     {AT_ENTRY, base + program.entry},
                                     {AT_UID, program_owner},
                                     {AT_EUID, program_owner},
                                     {AT_GID, program_owner},
                                     {AT_EGID, program_owner},
                                     {AT_SECURE, 0}};
  loaded.stack_pointer =
      push_arguments(FirstStack(memory, program.executable_stack), invocation, auxiliary, random);
  return loaded;
} catch (const SystemCallError&) {
  throw InputError("{}: {}", invocation.program,
                   memory.exhausted()
                       ? "it cannot even be loaded within limits.memory_mib; raise that"
                       : "it cannot be read, or its arguments do not fit on its stack");
}

}  // namespace subutai::guest
