// Offsets and codes are numbers here, as in docs/developing/embedding.md: users' drivers depend on
// them.

#include "sync_unit/registers.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <deque>

#include "noc/mesh.hpp"
#include "sync_unit/sync_unit.hpp"
#include "tests/support/protocol_monitor.hpp"

namespace subutai::test::registers {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;
using sc_core::sc_time_stamp;

enum Offset : std::uint32_t {
  Id = 0x00,
  Operand = 0x04,
  Thread = 0x08,
  Home = 0x0c,
  Request = 0x10,
  InterruptEnable = 0x14,
  Replies = 0x18,
  ReplyId = 0x1c,
  ReplyThread = 0x20,
  ReplyStatus = 0x24
};
enum Code : std::uint32_t {
  NewMutex,
  NewBarrier,
  NewCondition,
  Free,
  Lock,
  Unlock,
  BarrierWait,
  ConditionWait,
  Signal,
  Broadcast,
  NewNeocondition,
  NeoSequence,
  NeoWait,
  NeoSignal,
  NeoBroadcast,
  TryLock = 24
};
enum Status : std::uint32_t { Granted, NoControlEntry, NoQueueEntry, StaleId, Busy };

struct Access final : tlm::tlm_generic_payload, tlm::tlm_mm_interface {
  Access(tlm::tlm_command command, std::uint32_t offset, std::uint32_t value = 0) : word(value) {
    set_mm(this);
    acquire();
    set_command(command);
    set_address(offset);
    set_data_ptr(reinterpret_cast<unsigned char*>(&word));
    set_data_length(4);
    set_streaming_width(4);
  }
  void free(tlm_generic_payload* /*payload*/) override {}

  std::uint64_t word;
};

/// How an initiator calls, and how it ends a response.
enum class Style { Blocking, CompletesAtOnce, EndsResponseLater };

class Initiator : public sc_core::sc_module {
 public:
  Initiator(const sc_core::sc_module_name& name, Style style) : sc_module(name), style_(style) {
    socket.register_nb_transport_bw(this, &Initiator::backward);
  }

  tlm_utils::simple_initiator_socket<Initiator> socket{"socket"};

  tlm::tlm_response_status run(Access& access, sc_time delay = {}) {
    if (style_ == Style::Blocking) {
      socket->b_transport(access, delay);
      wait(delay);
      return access.get_response_status();
    }
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    EXPECT_EQ(socket->nb_transport_fw(access, phase, delay), tlm::TLM_ACCEPTED);
    wait(responded_);
    if (style_ == Style::EndsResponseLater) {
      phase = tlm::END_RESP;
      delay = {};
      socket->nb_transport_fw(access, phase, delay);
      wait(sc_core::SC_ZERO_TIME);
    }
    return access.get_response_status();
  }

 private:
  tlm::tlm_sync_enum backward(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& phase,
                              sc_time& delay) {
    if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    responded_.notify(delay);
    return style_ == Style::CompletesAtOnce ? tlm::TLM_COMPLETED : tlm::TLM_ACCEPTED;
  }

  Style style_;
  sc_core::sc_event responded_;
};

/// The mesh and the unit as libraries, without the platform: registers on tile 0 and a unit on each
/// of two tiles, at 1 GHz. An access takes 5 cycles.
class Registers : public testing::TestWithParam<Style> {
 protected:
  Registers() {
    for (const TileId tile : {TileId{0}, TileId{1}}) {
      mesh.attach(units.emplace_back(sc_core::sc_gen_unique_name("unit"),
                                     noc::Node{tile, noc::Endpoint::SyncUnit}, lockstep.wheel(),
                                     unit, mesh.params()));
    }
    mesh.attach(target);
    target.interrupt.bind(interrupt);
  }

  void in_thread(const std::function<void()>& body) {
    bool ended = false;
    sc_core::sc_spawn([&] {
      body();
      ended = true;
    });
    sc_core::sc_start();
    EXPECT_TRUE(ended);
    EXPECT_EQ(monitor.in_flight(), 0U);
    EXPECT_GT(monitor.completed, 0);
  }

  tlm::tlm_response_status try_write(std::uint32_t offset, std::uint32_t word) {
    Access access(tlm::TLM_WRITE_COMMAND, offset, word);
    return initiator.run(access);
  }
  void write(Offset offset, std::uint32_t word) {
    EXPECT_EQ(try_write(offset, word), tlm::TLM_OK_RESPONSE);
  }
  std::uint32_t read(Offset offset) {
    Access access(tlm::TLM_READ_COMMAND, offset);
    EXPECT_EQ(initiator.run(access), tlm::TLM_OK_RESPONSE);
    return static_cast<std::uint32_t>(access.word);
  }

  void post(std::uint32_t thread, Code code, std::uint32_t id = 0, std::uint32_t operand = 0) {
    write(Thread, thread);
    write(Id, id);
    write(Operand, operand);
    write(Request, code);
  }

  using Answers = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  /// The thread and the status of each reply, once all have come.
  Answers answers() {
    sc_core::wait(1000, SC_NS);
    Answers all;
    while (read(Replies) > 0) {
      last_id = read(ReplyId);
      const std::uint32_t thread = read(ReplyThread);
      all.emplace_back(thread, read(ReplyStatus));
    }
    return all;
  }

  /// The id in the reply to a request that is granted at once.
  std::uint32_t obtain(Code code, std::uint32_t id = 0, std::uint32_t operand = 0) {
    post(0, code, id, operand);
    EXPECT_EQ(answers(), (Answers{{0, Granted}}));
    return last_id;
  }

  sync_unit::UnitParams unit{.control_entries = 2, .queue_entries = 2};
  Lockstep lockstep{"lockstep", Clock{1000}};
  noc::Mesh mesh{"mesh", lockstep.wheel(), {.width = 3, .height = 1}};
  std::deque<noc::Shell<sync_unit::SyncUnit>> units;
  sync_unit::Registers target{
      "registers", TileId{0}, lockstep, {unit, 3, {TileId{0}, TileId{1}}, 5}};
  sc_core::sc_signal<bool> interrupt{"interrupt"};
  Initiator initiator{"initiator", GetParam()};
  ProtocolMonitor monitor{"monitor", initiator.socket, target.socket};
  std::uint32_t last_id = 0;
};

INSTANTIATE_TEST_SUITE_P(Initiators, Registers,
                         testing::Values(Style::Blocking, Style::CompletesAtOnce,
                                         Style::EndsResponseLater));

TEST_P(Registers, AMutexPassesFromThreadToThreadAndAFullQueueRefuses) {
  in_thread([&] {
    write(Home, 1);
    const std::uint32_t mutex = obtain(NewMutex);
    for (const std::uint32_t thread : {7, 8, 9, 10}) post(thread, Lock, mutex);
    EXPECT_EQ(answers(), (Answers{{7, Granted}, {10, NoQueueEntry}}));
    post(7, Unlock, mutex);
    EXPECT_EQ(answers(), (Answers{{8, Granted}}));
  });
  EXPECT_EQ(units[0].model().stats().requests, 0U);
  EXPECT_EQ(units[1].model().stats().requests, 6U);
}

TEST_P(Registers, TryLockTakesOnlyAFreeMutexAndNeverQueues) {
  in_thread([&] {
    const std::uint32_t mutex = obtain(NewMutex);
    for (const std::uint32_t thread : {7, 8}) post(thread, TryLock, mutex);
    post(9, Lock, mutex);
    EXPECT_EQ(answers(), (Answers{{7, Granted}, {8, Busy}}));
    post(7, Unlock, mutex);
    EXPECT_EQ(answers(), (Answers{{9, Granted}}));
    post(8, TryLock, obtain(NewBarrier, 0, 1));
    EXPECT_EQ(answers(), (Answers{{8, StaleId}}));
  });
}

TEST_P(Registers, ABarrierOpensForTheLastThread) {
  in_thread([&] {
    const std::uint32_t barrier = obtain(NewBarrier, 0, 3);
    for (const std::uint32_t thread : {1, 2}) post(thread, BarrierWait, barrier);
    EXPECT_EQ(answers(), Answers{});
    post(3, BarrierWait, barrier);
    EXPECT_EQ(answers(), (Answers{{3, Granted}, {1, Granted}, {2, Granted}}));
  });
}

TEST_P(Registers, AConditionLivesBesideItsMutexAndHandsItOver) {
  in_thread([&] {
    write(Home, 1);
    const std::uint32_t mutex = obtain(NewMutex);
    write(Home, 0);
    const std::uint32_t condition = obtain(NewCondition, 0, mutex);
    for (const Code wake : {Signal, Broadcast}) {
      obtain(Lock, mutex);
      post(0, ConditionWait, condition, mutex);
      EXPECT_EQ(answers(), Answers{});
      post(1, wake, condition, mutex);
      EXPECT_EQ(answers(), (Answers{{0, Granted}}));
      post(0, Unlock, mutex);
    }
    post(0, Signal, condition, mutex);
    write(Operand, obtain(NewMutex));
    write(Id, condition);
    EXPECT_EQ(try_write(Request, Signal), tlm::TLM_GENERIC_ERROR_RESPONSE);
  });
}

TEST_P(Registers, ANeoconditionWaitsOnlyWhileItsNumberStands) {
  in_thread([&] {
    const std::uint32_t neocondition = obtain(NewNeocondition);
    for (const Code wake : {NeoSignal, NeoBroadcast}) {
      const std::uint32_t seen = obtain(NeoSequence, neocondition);
      post(1, NeoWait, neocondition, seen);
      EXPECT_EQ(answers(), Answers{});
      post(2, wake, neocondition);
      post(3, NeoWait, neocondition, seen);
      EXPECT_EQ(answers(), (Answers{{1, Granted}, {3, Granted}}));
    }
  });
}

TEST_P(Registers, TheUnitRefusesWrongIdsAndAllocationsWithoutRoom) {
  in_thread([&] {
    const std::uint32_t mutex = obtain(NewMutex);
    obtain(NewMutex);
    post(1, NewMutex);
    post(2, BarrierWait, mutex);
    post(3, Lock, 5);
    post(4, Free, mutex);
    post(5, Lock, mutex);
    EXPECT_EQ(answers(), (Answers{{1, NoControlEntry}, {2, StaleId}, {3, StaleId}, {5, StaleId}}));
  });
}

TEST_P(Registers, AConditionServesOnlyTheMutexThatItWasMadeFor) {
  in_thread([&] {
    const std::uint32_t mutex = obtain(NewMutex);
    post(1, NewCondition, 0, 0);
    const Answers stale = {{1, StaleId}};
    EXPECT_EQ(answers(), stale);
    const std::uint32_t condition = obtain(NewCondition, 0, mutex);
    post(0, Free, mutex);
    const std::uint32_t successor = obtain(NewMutex);
    obtain(Lock, successor);
    post(1, ConditionWait, condition, successor);
    EXPECT_EQ(answers(), stale);
  });
}

TEST_P(Registers, AnAccessFromTheFutureHoldsUpNoOther) {
  sc_core::sc_spawn([&] {
    Access late(tlm::TLM_READ_COMMAND, Id);
    sc_time delay(1000, SC_NS);
    initiator.socket->b_transport(late, delay);
  });
  in_thread([&] {
    sc_core::wait(10, SC_NS);
    read(Id);
    EXPECT_EQ(sc_time_stamp(), sc_time(15, SC_NS));
  });
}

TEST_P(Registers, TheInterruptRisesWhenTheReplyIsDueAndFallsWhenItIsTaken) {
  in_thread([&] {
    const std::uint32_t mutex = obtain(NewMutex);
    post(0, Lock, mutex);
    sc_core::wait(1000, SC_NS);
    EXPECT_FALSE(interrupt.read());
    write(InterruptEnable, 1);
    EXPECT_TRUE(interrupt.read());
    read(ReplyStatus);
    EXPECT_FALSE(interrupt.read());
    post(0, Unlock, mutex);

    sc_core::wait(sc_time(5000, SC_NS) - sc_time_stamp());
    Access lock(tlm::TLM_WRITE_COMMAND, Request, Lock);
    initiator.run(lock, sc_time(20.5, SC_NS));
    EXPECT_EQ(sc_time_stamp(), sc_time(5000 + 21 + 5, SC_NS));
    sc_core::wait(interrupt.posedge_event());
    // The tile's own unit is no distance away, and the thesis gives it 9 cycles for a free lock.
    EXPECT_EQ(sc_time_stamp(), sc_time(5026 + 9, SC_NS));
  });
}

TEST_P(Registers, AWrongAccessGetsTheStandardErrorAndSendsNothing) {
  in_thread([&] {
    EXPECT_EQ(try_write(0x28, 0), tlm::TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_EQ(try_write(0x02, 0), tlm::TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_EQ(try_write(Replies, 0), tlm::TLM_COMMAND_ERROR_RESPONSE);
    const std::vector<std::pair<Offset, std::uint32_t>> out_of_range = {
        {Home, 3}, {Thread, 1 << 20}, {Request, 15}, {Request, 256}, {Request, NewBarrier}};
    for (const auto& [offset, word] : out_of_range)
      EXPECT_EQ(try_write(offset, word), tlm::TLM_GENERIC_ERROR_RESPONSE) << word;
    write(Home, 2);
    EXPECT_EQ(try_write(Request, NewMutex), tlm::TLM_GENERIC_ERROR_RESPONSE);

    Access no_reply(tlm::TLM_READ_COMMAND, ReplyStatus);
    EXPECT_EQ(initiator.run(no_reply), tlm::TLM_GENERIC_ERROR_RESPONSE);
    Access wide(tlm::TLM_READ_COMMAND, Id);
    wide.set_data_length(8);
    EXPECT_EQ(initiator.run(wide), tlm::TLM_BURST_ERROR_RESPONSE);
    std::array<unsigned char, 2> enables = {TLM_BYTE_ENABLED, TLM_BYTE_DISABLED};
    Access partial(tlm::TLM_WRITE_COMMAND, Id, 9);
    partial.set_byte_enable_ptr(enables.data());
    partial.set_byte_enable_length(2);
    EXPECT_EQ(initiator.run(partial), tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    Access ignored(tlm::TLM_IGNORE_COMMAND, Id, 9);
    EXPECT_EQ(initiator.run(ignored), tlm::TLM_OK_RESPONSE);
    EXPECT_EQ(read(Id), 0U);
  });
  EXPECT_EQ(units[0].model().stats().requests, 0U);
}

TEST_P(Registers, ADebugReadTakesNoReplyAndThereIsNoDirectAccess) {
  in_thread([&] {
    post(6, Lock, 5);
    sc_core::wait(100, SC_NS);
    Access peek(tlm::TLM_READ_COMMAND, ReplyStatus);
    EXPECT_EQ(initiator.socket->transport_dbg(peek), 4U);
    EXPECT_EQ(peek.word, StaleId);
    EXPECT_EQ(read(Replies), 1U);
    tlm::tlm_dmi region;
    EXPECT_FALSE(initiator.socket->get_direct_mem_ptr(peek, region));
  });
}

TEST_P(Registers, TheMonitorNoticesABrokenRule) {
  in_thread([&] {
    Access reused(tlm::TLM_READ_COMMAND, Id);
    reused.set_response_status(tlm::TLM_OK_RESPONSE);
    EXPECT_NONFATAL_FAILURE(initiator.run(reused), "TLM_INCOMPLETE_RESPONSE");
  });
}

}  // namespace
}  // namespace subutai::test::registers
