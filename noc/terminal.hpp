#pragma once

#include <array>
#include <systemc>

#include "noc/client.hpp"
#include "noc/mesh_params.hpp"
#include "noc/mesh_stats.hpp"
#include "noc/protocol.hpp"
#include "sim/divisor.hpp"

namespace subutai::noc {

/// What the terminals of one network have in common.
struct Fabric {
  /// Throws InputError if `mesh` is out of range.
  Fabric(Wheel& own_wheel, const MeshParams& mesh);

  Wheel& wheel;
  MeshParams params;
  Divisor width{params.width};
  Divisor flit_bits{params.flit_bits};
  TransactionPool pool;
  MeshStats arrivals;
};

/// The side of a tile's network interface that its clients see, whichever network is behind it. It
/// accepts whatever arrives, and passes packets within the tile on by itself.
class Terminal : public sc_core::sc_module {
 public:
  void bind_client(const Client& client, TargetSocket& client_in, InitiatorSocket& client_out);

  /// Has the packet reach its client in cycle `arrival`. Called again, it moves that cycle.
  void deliver_at(Transaction& transaction, Cycles arrival) {
    const Packet& packet = transaction.flight.packet;
    if (const Client* client = clients_[index(packet.destination.endpoint)].client)
      client->expect(packet);
    transaction.terminal = this;
    fabric_.wheel.schedule_at(transaction.delivery, arrival);
  }

 protected:
  Terminal(const sc_core::sc_module_name& name, Fabric& fabric, TileId tile);

  /// `target` gets each packet that a client sends, and starts with admit().
  void listen_with(tlm::tlm_fw_transport_if<Protocol>& target) { from_clients_.bind(target); }

  Fabric& fabric() const { return fabric_; }

  /// Fills in the packet's size and destination. Returns false if it does not cross the mesh, and
  /// has been dealt with.
  bool admit(Transaction& transaction) {
    Flight& flight = transaction.flight;
    Packet& packet = flight.packet;
    packet.created = fabric_.wheel.now() + flight.delay;
    if (packet.source.tile == packet.destination.tile &&
        packet.source.endpoint != Endpoint::Synthetic && !fabric_.params.routes_within_tile) {
      flight.flits = 0;
      packet.injected = packet.created;
      deliver_at(transaction, packet.created);
      return false;
    }
    const std::size_t to = index(packet.destination.tile);
    const std::size_t row = to / fabric_.width;
    if (row >= fabric_.params.height) [[unlikely]] {
      reject_destination();
    }
    flight.to_x = static_cast<std::uint8_t>(to - row * fabric_.params.width);
    flight.to_y = static_cast<std::uint8_t>(row);
    flight.flits =
        static_cast<std::uint32_t>((std::max(packet.bits, 1U) - 1) / fabric_.flit_bits) + 1;
    flight.hops =
        static_cast<std::uint8_t>(std::abs(flight.to_x - x_) + std::abs(flight.to_y - y_));
    return true;
  }

  std::uint32_t x() const { return x_; }
  std::uint32_t y() const { return y_; }

 private:
  friend Transaction;

  struct Attached {
    const Client* client = nullptr;
    ForwardPath* path = nullptr;
  };

  static void reject_destination();
  void deliver(Transaction& transaction);

  Uncredited client_initiator_;
  tlm::tlm_initiator_socket<32, Protocol, 0, sc_core::SC_ZERO_OR_MORE_BOUND> to_clients_{
      "to_clients"};
  tlm::tlm_target_socket<32, Protocol, 0, sc_core::SC_ZERO_OR_MORE_BOUND> from_clients_{
      "from_clients"};

  // These come last, so that they lie next to the members of the derived class.
  std::array<Attached, endpoint_count> clients_{};
  Fabric& fabric_;
  std::uint8_t x_;
  std::uint8_t y_;
};

}  // namespace subutai::noc
