#include "noc/background_traffic.hpp"

#include <cmath>

#include "noc/traffic.hpp"

namespace subutai::noc {

BackgroundTraffic::BackgroundTraffic(const sc_core::sc_module_name& name, Wheel& wheel,
                                     Network& network, const MeshParams& params, Pattern pattern,
                                     double rate, std::uint32_t packet_flits, std::uint64_t seed)
    : sc_module(name),
      wheel_(wheel),
      network_(network),
      params_(params),
      pattern_(pattern),
      packet_flits_(packet_flits),
      gap_scale_(1 / std::log1p(-rate / packet_flits)) {
  TrafficParams{.pattern = pattern, .rate = rate, .packet_flits = packet_flits}.check(params);
  for (std::size_t tile = 0; tile < params.tile_count(); ++tile) {
    network.attach(sources_.emplace_back(fmt::format("source_{}", tile).c_str(), *this,
                                         static_cast<TileId>(tile), seed));
  }
}

Cycles BackgroundTraffic::lag() const {
  Cycles earliest = wheel_.now();
  for (const Source& source : sources_) earliest = std::min(earliest, source.next_due());
  return wheel_.now() - earliest;
}

bool BackgroundTraffic::caught_up_to(Cycles cycle) const {
  return std::ranges::all_of(sources_,
                             [&](const Source& source) { return source.next_due() >= cycle; });
}

void BackgroundTraffic::skip_to(Cycles cycle) {
  for (Source& source : sources_) {
    while (source.next_due() < cycle) source.create();
  }
}

BackgroundTraffic::Source::Source(const sc_core::sc_module_name& name, BackgroundTraffic& traffic,
                                  TileId tile, std::uint64_t seed)
    : Client(name, {tile, Endpoint::Synthetic}),
      traffic_(traffic),
      random_(Random::keyed({seed, index(Endpoint::Synthetic), index(tile)})) {
  draw_next_due(traffic_.wheel_.now());
  if (next_due_ != never) traffic_.wheel_.schedule_at(wake_, next_due_);
}

void BackgroundTraffic::Source::receive(const Packet& packet) {
  traffic_.on_arrived(packet, packet.body<Cycles>());
}

void BackgroundTraffic::Source::create() {
  traffic_.on_created(next_due_);
  draw_next_due(next_due_ + 1);
}

void BackgroundTraffic::Source::send_due_packets() {
  const TileId tile = node().tile;
  const MeshParams& params = traffic_.params_;
  Wheel& wheel = traffic_.wheel_;
  while (next_due_ <= wheel.now()) {
    if (traffic_.network_.backlog(tile) >= max_backlog) {
      // Look again after half the queue can have left at a flit per cycle, so that it never runs
      // empty.
      wheel.schedule_in(wake_, max_backlog / 2 * traffic_.packet_flits_);
      return;
    }
    send({destination_of(traffic_.pattern_, params, tile, random_), Endpoint::Synthetic},
         TrafficClass::Background, traffic_.packet_flits_ * params.flit_bits, next_due_);
    create();
  }
  if (next_due_ != never) wheel.schedule_at(wake_, next_due_);
}

// A coin tossed in every cycle from `first` on gives a geometric gap.
void BackgroundTraffic::Source::draw_next_due(Cycles first) {
  const double gap = std::log(1 - random_.fraction()) * traffic_.gap_scale_;
  // The gap is infinite or not a number at rate 0.
  constexpr double longest = 0x1p52;
  next_due_ = std::abs(gap) < longest ? first + static_cast<Cycles>(gap) : never;
}

}  // namespace subutai::noc
