#pragma once

#include <tlm_utils/simple_target_socket.h>

#include "noc/client.hpp"
#include "sim/fifo.hpp"
#include "sim/lockstep.hpp"
#include "sync_unit/request_table.hpp"

namespace subutai::sync_unit {

/// Byte offsets of the 32-bit registers. The manual's page on embedding describes them.
enum class Register : std::uint32_t {
  Id = 0x00,
  Operand = 0x04,
  Thread = 0x08,
  Home = 0x0c,
  Request = 0x10,
  InterruptEnable = 0x14,
  Replies = 0x18,
  ReplyId = 0x1c,
  ReplyThread = 0x20,
  ReplyStatus = 0x24,
};

enum class ReplyStatus : std::uint32_t { Granted, NoControlEntry, NoQueueEntry, StaleId, Busy };

/// A network interface's registers as a base-protocol target, through which an external model
/// uses the sync units as a core's driver does.
class Registers final : public noc::Client {
 public:
  struct Params {
    UnitParams unit;
    std::uint32_t tile_count = 64;
    std::vector<TileId> unit_tiles;  ///< The tiles that requests may go to.
    Cycles access_cycles = 1;
  };

  /// Throws InputError if the unit's words do not fit the registers.
  Registers(const sc_core::sc_module_name& name, TileId tile, Lockstep& lockstep, Params params);

  tlm_utils::simple_target_socket<Registers> socket{"socket"};
  /// High while interrupts are enabled and a reply waits.
  sc_core::sc_out<bool> interrupt{"interrupt"};

  void receive(const noc::Packet& packet) override;

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);
  tlm::tlm_response_status access(const tlm::tlm_generic_payload& payload);
  std::uint32_t peek(Register which) const;
  tlm::tlm_response_status write(Register which, std::uint32_t word);
  tlm::tlm_response_status send_request(std::uint32_t code);
  /// Nothing if the other registers do not fit the request.
  std::optional<Message> compose(const RequestRow& row) const;
  void drive_interrupt() { interrupt.write(interrupt_enabled_ && !replies_.empty()); }

  Lockstep& lockstep_;
  Params params_;
  Layout layout_;
  Cycles free_at_ = 0;
  std::uint32_t id_ = 0, operand_ = 0, thread_ = 0, home_;
  bool interrupt_enabled_ = false;
  Fifo<Message> replies_;
  sc_core::sc_event changed_;
};

}  // namespace subutai::sync_unit
