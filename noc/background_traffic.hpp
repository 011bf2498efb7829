#pragma once

#include <deque>
#include <systemc>

#include "noc/mesh.hpp"
#include "noc/pattern.hpp"

namespace subutai::noc {

/// Attaches a source of TrafficClass::Background to every tile's Endpoint::Synthetic. Each offers
/// `rate` flits per cycle for ever, so the wheel never runs empty.
///
/// A source that the mesh cannot keep up with falls behind its schedule instead of queueing without
/// bound. Its packets still leave when they would have, and carry the cycle they were due in.
class BackgroundTraffic : public sc_core::sc_module {
 public:
  /// Throws InputError if the traffic cannot run on this mesh.
  BackgroundTraffic(const sc_core::sc_module_name& name, Wheel& wheel, Network& network,
                    const MeshParams& params, Pattern pattern, double rate,
                    std::uint32_t packet_flits, std::uint64_t seed);

  /// A source waits while this many packets queue in its network interface.
  static constexpr std::size_t max_backlog = 64;

  /// How far the slowest source is behind its schedule.
  Cycles lag() const;

 protected:
  virtual void on_created(Cycles /*created*/) {}
  virtual void on_arrived(const Packet& /*packet*/, Cycles /*created*/) {}

  /// Whether every packet due before `cycle` has been created.
  bool caught_up_to(Cycles cycle) const;
  /// Creates those packets without sending them.
  void skip_to(Cycles cycle);

 private:
  class Source final : public Client {
   public:
    Source(const sc_core::sc_module_name& name, BackgroundTraffic& traffic, TileId tile,
           std::uint64_t seed);
    void receive(const Packet& packet) override;

    Cycles next_due() const { return next_due_; }
    void create();

   private:
    void send_due_packets();
    void draw_next_due(Cycles first);

    BackgroundTraffic& traffic_;
    Random random_;
    Cycles next_due_ = never;
    Event wake_ = Event::calling<&Source::send_due_packets>(this);
  };

  Wheel& wheel_;
  const Network& network_;
  MeshParams params_;
  Pattern pattern_;
  std::uint32_t packet_flits_;
  double gap_scale_;
  std::deque<Source> sources_;
};

}  // namespace subutai::noc
