#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <deque>
#include <vector>

#include "models/memory/memory_controller.hpp"
#include "noc/client.hpp"
#include "sim/fifo.hpp"
#include "sim/lockstep.hpp"

namespace subutai::models {

/// A memory controller whose data and latency are those of a base-protocol target from outside.
/// It moves each line by one b_transport, begun in order of arrival and within the channel's
/// bandwidth. Each call has a thread of its own, so that a target that waits can overlap them.
class ExternalMemory final : public noc::Client {
 public:
  ExternalMemory(const sc_core::sc_module_name& name, TileId tile, Lockstep& lockstep,
                 const MemoryParams& params);

  tlm_utils::simple_initiator_socket<ExternalMemory> socket{"socket"};

  /// At most this many calls are under way at once. Throws InputError for 0.
  void set_max_outstanding(std::size_t calls);

  const MemoryStats& stats() const { return channel_.stats(); }
  void receive(const noc::Packet& packet) override;

 private:
  struct Pending {
    Message request;
    noc::Node bank;
  };
  /// An SC_THREAD that makes one call at a time.
  struct Caller {
    Pending access{};
    sc_core::sc_event start;
    tlm::tlm_generic_payload payload;
  };

  void dispatch();
  Caller& take_idle_caller();
  void serve(Caller& caller);
  bool is_first_for_its_line(const Caller& caller) const;
  /// Returns the cycle in which the target has finished.
  Cycles transport(Message& request, tlm::tlm_generic_payload& payload);

  Lockstep& lockstep_;
  MemoryChannel channel_;
  std::size_t max_outstanding_ = 256;
  Fifo<Pending> pending_;
  std::deque<Caller> callers_;
  std::vector<Caller*> idle_;
  std::vector<Caller*> busy_;  ///< In order of arrival.
  sc_core::sc_event arrived_;
  sc_core::sc_event returned_;
};

}  // namespace subutai::models
