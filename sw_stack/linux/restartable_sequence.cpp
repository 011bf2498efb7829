#include "sw_stack/linux/restartable_sequence.hpp"

#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest {
namespace {

struct SequenceArea {
  std::uint32_t core_at_start = 0;
  std::uint32_t core = 0;
  Address sequence = 0;
};

struct SequenceBounds {
  std::uint64_t version_and_flags = 0;
  Address begin = 0;
  std::uint64_t bytes = 0;
  Address abort = 0;
};

}  // namespace

void RestartableSequence::tell_core(Task& task) {
  const TileId core = task.thread().core().tile();
  if (area == 0 || told == core) return;
  told = core;
  const std::uint32_t number = task.process().kernel().cpu_on(core);
  if (task.memory().allows(area, sizeof(SequenceArea), riscv::Use::Store))
    task.memory().put(area, std::array{number, number});
}

void RestartableSequence::abort(Task& task) const {
  AddressSpace& memory = task.memory();
  if (area == 0 || !memory.allows(area, sizeof(SequenceArea), riscv::Use::Store)) return;
  const Address sequence = memory.get<SequenceArea>(area).sequence;
  if (sequence == 0 || !memory.allows(sequence, sizeof(SequenceBounds), riscv::Use::Load)) return;
  const auto bounds = memory.get<SequenceBounds>(sequence);
  Address& pc = task.hart().registers.pc;
  if (pc - bounds.begin < bounds.bytes) pc = bounds.abort & ~Address{1};
  memory.put(area + offsetof(SequenceArea, sequence), Address{0});
}

}  // namespace subutai::guest
