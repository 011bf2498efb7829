#include "noc/router.hpp"

#include <bit>
#include <utility>

namespace subutai::noc {
namespace {

template <class Make>
auto one_per_side(Make make) {
  return std::array<decltype(make(Side::Local)), side_count>{make(Side::XPlus), make(Side::XMinus),
                                                             make(Side::YPlus), make(Side::YMinus),
                                                             make(Side::Local)};
}

}  // namespace

Router::Router(const sc_core::sc_module_name& name, Wheel& wheel, const MeshParams& params,
               TileId tile)
    : sc_module(name),
      wheel_(wheel),
      hop_cycles_(params.hop_cycles()),
      credit_cycles_(params.credit_cycles()),
      x_(params.x_of(tile)),
      y_(params.y_of(tile)),
      inputs_(one_per_side([&](Side side) { return Input(*this, side, params); })),
      outputs_(one_per_side([&](Side side) { return Output(*this, side, params); })) {
  constexpr std::array names{"x_plus", "x_minus", "y_plus", "y_minus", "local"};
  const std::array present{x_ + 1 < params.width, x_ != 0, y_ + 1 < params.height, y_ != 0, true};
  for (std::size_t side = 0; side < side_count; ++side) {
    if (!present[side]) continue;
    sockets_[side] = std::make_unique<Sockets>(names[side]);
    sockets_[side]->in.bind(inputs_[side]);
    sockets_[side]->out.bind(outputs_[side]);
  }
}

void Router::finish_binding() {
  for (std::size_t side = 0; side < side_count; ++side) {
    if (!sockets_[side]) continue;
    inputs_[side].connect(*sockets_[side]->in[0]);
    outputs_[side].connect(*sockets_[side]->out[0]);
  }
}

Side Router::route(const Flight& flight) const {
  // The output is read from a table, since the host would mispredict a branch on where a packet
  // turns.
  static constexpr std::array<std::array<Side, 3>, 3> sides{
      {{Side::XMinus, Side::XMinus, Side::XMinus},
       {Side::YMinus, Side::Local, Side::YPlus},
       {Side::XPlus, Side::XPlus, Side::XPlus}}};
  const auto place = [](std::uint32_t to, std::uint32_t here) {
    return std::size_t{to >= here} + std::size_t{to > here};
  };
  return sides[place(flight.to_x, x_)][place(flight.to_y, y_)];
}

inline tlm::tlm_sync_enum Router::Input::accept(Transaction& transaction) {
  Flight& flight = transaction.flight;
  flight.spare_credits = std::exchange(spare_credits_, 0);
  upstream_credits_ += std::int64_t{flight.spare_credits} - flight.flits;
  const bool at_front = heads_.empty() && idle_from_ != never;
  heads_.push(transaction);
  if (at_front) request_output(flight);
  return tlm::TLM_UPDATED;
}

inline void Router::Input::request_output(const Flight& flight) {
  ready_ = std::max(flight.arrival, idle_from_);
  router_.outputs_[index(router_.route(flight))].request(side_, ready_, router_.wheel_);
}

inline Transaction& Router::Input::start_packet() {
  idle_from_ = never;
  return heads_.pop();
}

inline void Router::Input::free_slots(Transaction& transaction, Burst left) {
  const Cycles usable = left.start + router_.credit_cycles_;
  // A sender that can start its next packet collects spare credits with that call.
  if (upstream_credits_ > 0 &&
      usable <= router_.wheel_.now() + upstream_credits_ + spare_credits_) {
    spare_credits_ += left.flits;
    return;
  }
  Flight& flight = transaction.flight;
  flight.spare_credits = std::exchange(spare_credits_, 0);
  flight.first_credit = usable;
  flight.credits = left.flits;
  upstream_credits_ += flight.spare_credits + flight.credits;
  send_credits(*upstream_, transaction);
}

inline void Router::Input::finish_packet(Cycles after_tail) {
  idle_from_ = after_tail;
  if (!heads_.empty()) request_output(heads_.front().flight);
}

// Every request and credit is known at least a cycle before it counts. An arbitration therefore
// sees all its contenders, whatever the order of events within its cycle.
inline void Router::Output::request(Side input, Cycles ready, Wheel& wheel) {
  requests_ |= static_cast<std::uint8_t>(1U << index(input));
  // A large mesh outgrows the host's caches. Fetch now what the arbitration will touch.
  __builtin_prefetch(&link_);
  __builtin_prefetch(downstream_);
  __builtin_prefetch(reinterpret_cast<const std::byte*>(downstream_) + 64);
  const Cycles due = std::max(ready, open_from_);
  if (due < arbitration_.due()) wheel.schedule_at(arbitration_, due);
}

inline void Router::Output::credit(const Flight& flight) {
  link_.add_spare_credits(flight.spare_credits);
  link_.add_credits({flight.first_credit, flight.credits}, router_.wheel_.now());
  if (open_from_ != never) return;
  if (flits_left_ > 0) {
    forward_flits();
  } else {
    reopen();
  }
}

[[gnu::flatten]] void Router::Output::arbitrate() {
  const bool alone = (requests_ & (requests_ - 1)) == 0;
  const unsigned winner = alone ? std::countr_zero(requests_) : next_in_turn();
  Input& input = router_.inputs_[winner];
  granted_ = static_cast<std::uint8_t>(winner);
  requests_ &= static_cast<std::uint8_t>(~(1U << winner));
  open_from_ = never;
  Transaction& transaction = input.start_packet();

  Flight& flight = transaction.flight;
  if (!ejects_) {
    flits_sent_[index(flight.packet.traffic_class)] += flight.flits;
    flight.arrival = router_.wheel_.now() + router_.hop_cycles_;
    send_packet(*downstream_, transaction);
    link_.add_spare_credits(flight.spare_credits);
  }
  if (link_.is_clear_for(flight.flits)) {
    forward_burst(input, transaction, link_.send_whole(flight.flits, router_.wheel_.now()));
    return finish_packet(input, transaction);
  }
  holder_ = &transaction;
  flits_left_ = flight.flits;
  forward_flits();
}

unsigned Router::Output::next_in_turn() const {
  unsigned ready = 0;
  for (unsigned input = 0; input < side_count; ++input) {
    ready |= unsigned{router_.inputs_[input].ready() <= router_.wheel_.now()} << input;
  }
  ready &= requests_;
  const unsigned after_last = ready & (~1U << granted_);
  return std::countr_zero(after_last != 0 ? after_last : ready);
}

[[gnu::flatten, gnu::noinline]] void Router::Output::forward_flits() {
  Input& input = router_.inputs_[granted_];
  Transaction& transaction = *holder_;
  do {
    const Burst burst = link_.send(flits_left_, router_.wheel_.now(),
                                   transaction.flight.flit_arrivals, router_.hop_cycles_);
    flits_left_ -= burst.flits;
    forward_burst(input, transaction, burst);
  } while (flits_left_ > 0 && link_.has_credit());
  if (flits_left_ == 0) finish_packet(input, transaction);
}

inline void Router::Output::forward_burst(Input& input, Transaction& transaction, Burst burst) {
  input.free_slots(transaction, burst);
  if (!ejects_) return;
  // A network interface takes each flit as it arrives, so its credits need no message.
  const Cycles round_trip = router_.hop_cycles_ + router_.credit_cycles_;
  link_.add_credits({burst.start + round_trip, burst.flits}, router_.wheel_.now());
}

inline void Router::Output::finish_packet(Input& input, Transaction& transaction) {
  if (ejects_) {
    transaction.flight.arrival = link_.idle_from() - 1 + router_.hop_cycles_;
    send_packet(*downstream_, transaction);
  }
  if (link_.has_credit()) reopen();
  input.finish_packet(link_.idle_from());
}

inline void Router::Output::reopen() {
  open_from_ = link_.next_slot();
  if (requests_ == 0) return;
  Cycles first_ready = never;
  for (unsigned waiting = requests_; waiting != 0; waiting &= waiting - 1) {
    first_ready = std::min(first_ready, router_.inputs_[std::countr_zero(waiting)].ready());
  }
  router_.wheel_.schedule_at(arbitration_, std::max(first_ready, open_from_));
}

}  // namespace subutai::noc
