#pragma once

#include <array>
#include <systemc>

#include "noc/link.hpp"
#include "noc/mesh_stats.hpp"
#include "noc/protocol.hpp"

namespace subutai::noc {

/// Joins a tile's clients to its router. They share one unbounded queue of outgoing packets, and
/// whatever arrives is accepted, so no protocol on top of the mesh can deadlock in it.
class NetworkInterface : public sc_core::sc_module, public PacketInitiator<NetworkInterface> {
 public:
  NetworkInterface(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params,
                   MeshStats& stats);

  void bind_router(TargetSocket& router_in, InitiatorSocket& router_out);
  void bind_client(Node node, TargetSocket& client_in, InitiatorSocket& client_out);

  /// The packets that are due and have yet to leave.
  std::size_t backlog() const { return backlog_ + behind_delayed_; }

 private:
  friend PacketInitiator<NetworkInterface>;
  friend Transaction;

  void take_from_client(Transaction& transaction);
  void take_delayed(Transaction& transaction);
  void enqueue(Transaction& transaction);
  void inject();
  void credit(const Flight& flight);
  void take_from_router(Transaction& transaction);
  void deliver(Transaction& transaction);

  Wheel& wheel_;
  const MeshParams& params_;
  MeshStats& stats_;
  ForwardPath* router_ = nullptr;
  HeadQueue heads_;
  Transaction* leaving_ = nullptr;
  std::uint32_t flits_left_ = 0;  ///< Of the packet that is leaving.
  std::size_t backlog_ = 0;
  std::size_t delayed_ = 0;
  std::size_t behind_delayed_ = 0;  ///< Those of them that are due, and join the queue this cycle.
  Link link_;
  std::array<ForwardPath*, endpoint_count> clients_{};

  TargetCalling<NetworkInterface, &NetworkInterface::take_from_client> client_target_{*this};
  TargetCalling<NetworkInterface, &NetworkInterface::take_from_router> router_target_{*this};
  Uncredited client_initiator_;

  InitiatorSocket to_router_{"to_router"};
  TargetSocket from_router_{"from_router"};
  tlm::tlm_initiator_socket<32, Protocol, 0, sc_core::SC_ZERO_OR_MORE_BOUND> to_clients_{
      "to_clients"};
  tlm::tlm_target_socket<32, Protocol, 0, sc_core::SC_ZERO_OR_MORE_BOUND> from_clients_{
      "from_clients"};
};

}  // namespace subutai::noc
