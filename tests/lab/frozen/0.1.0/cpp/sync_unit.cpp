// subutai::sync_unit: a unit and a tile's registers on a bare mesh, and the register map.

#include "sync_unit/sync_unit.hpp"

#include <initializer_list>

#include "driver.hpp"
#include "noc/mesh.hpp"
#include "sim/lockstep.hpp"
#include "sync_unit/registers.hpp"

using namespace subutai;
using namespace subutai::sync_unit;

template <class Enum>
constexpr bool numbered_by(unsigned step, std::initializer_list<Enum> names) {
  unsigned next = 0;
  for (const Enum name : names) {
    if (static_cast<unsigned>(name) != next) return false;
    next += step;
  }
  return true;
}

static_assert(numbered_by(4, {Register::Id, Register::Operand, Register::Thread, Register::Home,
                              Register::Request, Register::InterruptEnable, Register::Replies,
                              Register::ReplyId, Register::ReplyThread, Register::ReplyStatus}));
static_assert(numbered_by(1, {ReplyStatus::Granted, ReplyStatus::NoControlEntry,
                              ReplyStatus::NoQueueEntry, ReplyStatus::StaleId}));
static_assert(numbered_by(1, {MessageType::AllocateMutex, MessageType::AllocateBarrier,
                              MessageType::AllocateCondition, MessageType::Free, MessageType::Lock,
                              MessageType::Unlock, MessageType::BarrierWait,
                              MessageType::ConditionWait, MessageType::Signal,
                              MessageType::Broadcast, MessageType::AllocateNeocondition,
                              MessageType::NeoSequence, MessageType::NeoWait,
                              MessageType::NeoSignal, MessageType::NeoBroadcast}));

int sc_main(int /*argc*/, char** /*argv*/) {
  Lockstep lockstep("lockstep", Clock{});
  noc::Mesh mesh("mesh", lockstep.wheel(), {.width = 2, .height = 1});
  const UnitParams params{.control_entries = 2, .queue_entries = 8, .spm_cycles = 1};
  noc::Shell<SyncUnit> unit("unit", {TileId{1}, noc::Endpoint::SyncUnit}, lockstep.wheel(), params,
                            mesh.params());
  Registers registers(
      "registers", TileId{0}, lockstep,
      {.unit = params, .tile_count = 2, .unit_tiles = {TileId{1}}, .access_cycles = 1});
  mesh.attach(unit);
  mesh.attach(registers);
  Driver driver("driver", registers);

  sc_core::sc_spawn([&] { driver.use_a_mutex(); });
  sc_core::sc_start();

  expect(driver.done, "every request is answered");
  expect(unit.model().stats().requests == 4, "the unit allocates, locks, unlocks and frees");
  return 0;
}
