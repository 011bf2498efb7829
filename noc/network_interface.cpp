#include "noc/network_interface.hpp"

namespace subutai::noc {
namespace {

bool skips_mesh(const Packet& packet) {
  return packet.source.tile == packet.destination.tile &&
         packet.source.endpoint != Endpoint::Synthetic;
}

}  // namespace

NetworkInterface::NetworkInterface(const sc_core::sc_module_name& name, Wheel& wheel,
                                   const MeshParams& params, MeshStats& stats)
    : sc_module(name), wheel_(wheel), params_(params), stats_(stats), link_(params) {
  to_router_.bind(*this);
  from_router_.bind(router_target_);
  to_clients_.bind(client_initiator_);
  from_clients_.bind(client_target_);
}

void NetworkInterface::bind_router(TargetSocket& router_in, InitiatorSocket& router_out) {
  to_router_.bind(router_in);
  router_out.bind(from_router_);
  router_ = to_router_[0];
}

void NetworkInterface::bind_client(Node node, TargetSocket& client_in,
                                   InitiatorSocket& client_out) {
  ForwardPath*& client = clients_.at(index(node.endpoint));
  ensure(client == nullptr, "two clients were attached to one endpoint");
  client_out.bind(from_clients_);
  to_clients_.bind(client_in);
  client = to_clients_[to_clients_.size() - 1];
}

void NetworkInterface::take_from_client(Transaction& transaction) {
  Flight& flight = transaction.flight;
  ensure(index(flight.packet.destination.tile) < params_.tile_count(),
         "a packet was sent to a tile outside the mesh");
  flight.packet.created = wheel_.now() + flight.delay;
  transaction.waiting_interface = this;
  if (skips_mesh(flight.packet)) {
    flight.packet.injected = flight.packet.created;
    wheel_.schedule_at(transaction.delivery, flight.packet.created);
  } else if (flight.delay == 0 && delayed_ == 0) {
    enqueue(transaction);
  } else {
    // Even without a delay: a packet sent earlier may be due in this cycle, and must stay ahead.
    ++delayed_;
    if (flight.delay == 0) ++behind_delayed_;
    wheel_.schedule_at(transaction.handover, flight.packet.created);
  }
}

void NetworkInterface::take_delayed(Transaction& transaction) {
  --delayed_;
  if (transaction.flight.delay == 0) --behind_delayed_;
  enqueue(transaction);
}

void NetworkInterface::enqueue(Transaction& transaction) {
  Flight& flight = transaction.flight;
  flight.flits = params_.flits_of(flight.packet.bits);
  flight.to_x = static_cast<std::uint8_t>(params_.x_of(flight.packet.destination.tile));
  flight.to_y = static_cast<std::uint8_t>(params_.y_of(flight.packet.destination.tile));
  flight.hops = 0;
  if (link_.shallow()) flight.flit_arrivals.assign(flight.flits, 0);
  heads_.push(transaction);
  ++backlog_;
  inject();
}

void NetworkInterface::inject() {
  while (backlog_ > 0 && link_.has_credit()) {
    const bool head = flits_left_ == 0;
    if (head) {
      leaving_ = &heads_.pop();
      flits_left_ = leaving_->flight.flits;
    }
    Flight& flight = leaving_->flight;
    const Burst burst =
        link_.send(flits_left_, wheel_.now(), flight.flit_arrivals, params_.injection_cycles());
    flits_left_ -= burst.flits;
    if (flits_left_ == 0) --backlog_;
    if (head) {
      flight.packet.injected = burst.start;
      flight.arrival = burst.start + params_.injection_cycles();
      send_packet(*router_, *leaving_);
      link_.add_spare_credits(flight.spare_credits);
    }
  }
}

void NetworkInterface::credit(const Flight& flight) {
  link_.add_spare_credits(flight.spare_credits);
  link_.add_credits({flight.first_credit, flight.credits}, wheel_.now());
  if (backlog_ > 0) inject();
}

void NetworkInterface::take_from_router(Transaction& transaction) {
  transaction.waiting_interface = this;
  wheel_.schedule_at(transaction.delivery, transaction.flight.arrival);
}

void NetworkInterface::deliver(Transaction& transaction) {
  const Flight& flight = transaction.flight;
  ClassStats& stats = stats_.classes[index(flight.packet.traffic_class)];
  if (skips_mesh(flight.packet)) {
    ++stats.local_packets;
  } else {
    ++stats.packets;
    stats.flits += flight.flits;
    stats.packet_hops += flight.hops;
    stats.flit_hops += std::uint64_t{flight.flits} * flight.hops;
    stats.latency.add(wheel_.now() - flight.packet.created);
  }
  ForwardPath* const client = clients_[index(flight.packet.destination.endpoint)];
  ensure(client != nullptr, "a packet arrived for an endpoint that has no client");
  send_packet(*client, transaction);
  transaction.release();
}

}  // namespace subutai::noc
