#pragma once

#include <systemc>

#include "noc/link.hpp"
#include "noc/terminal.hpp"

namespace subutai::noc {

/// Joins a tile's clients to its router. They share one unbounded queue of outgoing packets, and
/// whatever arrives is accepted, so no protocol on top of the mesh can deadlock in it.
class NetworkInterface : public Terminal, public PacketInitiator<NetworkInterface> {
 public:
  NetworkInterface(const sc_core::sc_module_name& name, Fabric& fabric, TileId tile);

  void bind_router(TargetSocket& router_in, InitiatorSocket& router_out);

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

  Wheel& wheel_;
  ForwardPath* router_ = nullptr;
  HeadQueue heads_;
  Transaction* leaving_ = nullptr;
  std::uint32_t flits_left_ = 0;  ///< Of the packet that is leaving.
  std::size_t backlog_ = 0;
  std::size_t delayed_ = 0;
  std::size_t behind_delayed_ = 0;  ///< Those of them that are due, and join the queue this cycle.
  Link link_;

  TargetCalling<NetworkInterface, &NetworkInterface::take_from_client> client_target_{*this};
  TargetCalling<NetworkInterface, &NetworkInterface::take_from_router> router_target_{*this};

  InitiatorSocket to_router_{"to_router"};
  TargetSocket from_router_{"from_router"};
};

}  // namespace subutai::noc
