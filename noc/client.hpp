#pragma once

#include <systemc>
#include <utility>

#include "noc/port.hpp"
#include "noc/protocol.hpp"

namespace subutai::noc {

/// A module on one endpoint of a network interface. Network::attach() binds its sockets; it can
/// send from then on.
class Client : public sc_core::sc_module, public Port {
 public:
  Client(const sc_core::sc_module_name& name, Node node);

  /// Called in the cycle the tail arrives. The packet is valid during the call, which may send.
  virtual void receive(const Packet& packet) = 0;
  /// Called once the packet's arrival is known. It may only prefetch on the host what receive()
  /// will touch, since the state of a large chip is far more than the host's caches hold.
  virtual void expect(const Packet& /*packet*/) const {}

 private:
  friend class Network;

  Packet& allocate() final;
  void submit(Packet& packet, Cycles delay) final;
  void unwrap(Transaction& transaction) { receive(transaction.flight.packet); }

  TransactionPool* pool_ = nullptr;
  Transaction* draft_ = nullptr;  ///< Between allocate() and submit().
  ForwardPath* interface_ = nullptr;
  TargetCalling<Client, &Client::unwrap> target_{*this};
  Uncredited initiator_;
  InitiatorSocket to_mesh_{"to_mesh"};
  TargetSocket from_mesh_{"from_mesh"};
};

/// Makes a client of a plain class that has `Model(Port&, args...)` and `receive(const Packet&)`.
template <class Model>
class Shell final : public Client {
 public:
  template <class... Args>
  Shell(const sc_core::sc_module_name& name, Node node, Args&&... args)
      : Client(name, node), model_(static_cast<Port&>(*this), std::forward<Args>(args)...) {}

  Model& model() { return model_; }
  const Model& model() const { return model_; }

  void receive(const Packet& packet) override { model_.receive(packet); }
  void expect(const Packet& packet) const override {
    if constexpr (requires { model_.expect(packet); }) model_.expect(packet);
  }

 private:
  Model model_;
};

}  // namespace subutai::noc
