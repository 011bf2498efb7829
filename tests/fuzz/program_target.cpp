#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "models/riscv/decoder.hpp"
#include "sim/errors.hpp"
#include "sw_stack/linux/files/files.hpp"
#include "sw_stack/linux/layout.hpp"
#include "sw_stack/linux/loader.hpp"
#include "tests/fuzz/targets.hpp"

namespace subutai::fuzz {
namespace {

/// A program must lie in a folder, since it may look for libraries beside itself.
struct ProgramFile {
  explicit ProgramFile(std::string_view bytes) {
    close(mkstemp(path.data()));
    std::ofstream(path, std::ios::binary) << bytes;
  }
  ProgramFile(const ProgramFile&) = delete;
  ProgramFile& operator=(const ProgramFile&) = delete;
  ~ProgramFile() { unlink(path.c_str()); }

  std::string path = std::filesystem::temp_directory_path() / "subutai-fuzz-XXXXXX";
};

void decode_at_every_parcel(std::string_view bytes) {
  for (std::size_t offset = 0; offset + 4 <= bytes.size(); offset += 2) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bytes[offset], sizeof bits);
    const riscv::Instruction instruction = riscv::decode(bits, offset);
    const riscv::Op& op = instruction.op;
    ensure(instruction.encoding != nullptr && op.run != nullptr, "any bits have a handler");
    ensure(instruction.bytes == ((bits & 3) == 3 ? 4 : 2), "the lowest two bits give the length");
    ensure(op.rd <= riscv::discarded && op.rs1 < 32 && op.rs2 < 32 && op.rs3 < 32,
           "registers exist");
  }
}

void check_loaded(guest::AddressSpace& memory, const guest::LoadedProgram& loaded) {
  Address previous_end = 0;
  for (const auto& [begin, mapping] : memory.mappings().all()) {
    ensure(begin >= previous_end && begin < mapping.end &&
               guest::layout::holds(begin, mapping.end - begin),
           "mappings lie apart, in a program's memory");
    previous_end = mapping.end;
    memory.translate(begin, riscv::Use::Load);
    memory.translate(mapping.end - riscv::page_bytes, riscv::Use::Store);
  }
  ensure(memory.get<std::uint64_t>(loaded.stack_pointer) == 1, "the stack begins with argc");
}

}  // namespace

bool try_program(std::string_view bytes) {
  decode_at_every_parcel(bytes);
  const ProgramFile file(bytes);
  const guest::Invocation invocation{.program = file.path};
  const guest::ProgramParams params;
  guest::AddressSpace memory(0, params);
  Random random(1);
  try {
    guest::Files files(invocation);
    check_loaded(memory, load_program(invocation, files, memory, random));
  } catch (const InputError& error) {
    ensure(std::string_view(error.what()).starts_with('/'), "a refusal names its file");
    return false;
  }
  return true;
}

}  // namespace subutai::fuzz
