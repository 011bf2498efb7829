#include "noc/network_interface.hpp"

namespace subutai::noc {

NetworkInterface::NetworkInterface(const sc_core::sc_module_name& name, Fabric& fabric, TileId tile)
    : Terminal(name, fabric, tile), wheel_(fabric.wheel), link_(fabric.params) {
  to_router_.bind(*this);
  from_router_.bind(router_target_);
  listen_with(client_target_);
}

void NetworkInterface::bind_router(TargetSocket& router_in, InitiatorSocket& router_out) {
  to_router_.bind(router_in);
  router_out.bind(from_router_);
  router_ = to_router_[0];
}

void NetworkInterface::take_from_client(Transaction& transaction) {
  if (!admit(transaction)) return;
  const Flight& flight = transaction.flight;
  if (flight.delay == 0 && delayed_ == 0) {
    enqueue(transaction);
  } else {
    // Even without a delay: a packet sent earlier may be due in this cycle, and must stay ahead.
    transaction.terminal = this;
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
  if (link_.shallow()) flight.flit_arrivals.assign(flight.flits, 0);
  heads_.push(transaction);
  ++backlog_;
  inject();
}

void NetworkInterface::inject() {
  const Cycles injection_cycles = fabric().params.injection_cycles();
  while (backlog_ > 0 && link_.has_credit()) {
    const bool head = flits_left_ == 0;
    if (head) {
      leaving_ = &heads_.pop();
      flits_left_ = leaving_->flight.flits;
    }
    Flight& flight = leaving_->flight;
    const Burst burst =
        link_.send(flits_left_, wheel_.now(), flight.flit_arrivals, injection_cycles);
    flits_left_ -= burst.flits;
    if (flits_left_ == 0) --backlog_;
    if (head) {
      flight.packet.injected = burst.start;
      flight.arrival = burst.start + injection_cycles;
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
  deliver_at(transaction, transaction.flight.arrival);
}

[[gnu::flatten]] void Transaction::hand_over() {
  static_cast<NetworkInterface*>(terminal)->take_delayed(*this);
}

}  // namespace subutai::noc
