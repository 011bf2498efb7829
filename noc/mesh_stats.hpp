#pragma once

#include <array>
#include <string>
#include <vector>

#include "noc/packet.hpp"
#include "sim/counter.hpp"
#include "sim/histogram.hpp"

namespace subutai::noc {

struct PacketCounters {
  Counter<"packets", "packets", "Packets that crossed the mesh and arrived"> packets;
  Counter<"flits", "flits", "The flits of those packets"> flits;
  Counter<"packet_hops", "hops", "Links between routers that the packets crossed"> packet_hops;
  Counter<"flit_hops", "hops", "Links between routers that the flits crossed"> flit_hops;
  Counter<"local_packets", "packets", "Stayed in their tile, and count only here"> local_packets;
};

/// The packets of one traffic class that have arrived.
struct ClassStats : PacketCounters {
  Histogram latency;  ///< Cycles from reaching the network interface to the tail's arrival.
};

/// By index(TrafficClass).
using FlitCounts = std::array<std::uint64_t, traffic_class_count>;

/// One direction of a router-to-router link. A packet's flits count once its head has won the link.
struct LinkStats {
  TileId from{};
  TileId to{};
  FlitCounts flits{};
};

struct MeshStats {
  std::array<ClassStats, traffic_class_count> classes;  ///< By index(TrafficClass).
  std::vector<LinkStats> links;                         ///< By `from`, then x+1, x-1, y+1, y-1.
  std::string warning;  ///< Why the network cannot vouch for its times, if so.

  const ClassStats& of(TrafficClass traffic_class) const { return classes[index(traffic_class)]; }

  /// The sum of all classes but the background traffic.
  ClassStats of_program() const {
    ClassStats sum;
    for (const ClassStats& part : classes) {
      if (&part == &of(TrafficClass::Background)) continue;
      add_counters<PacketCounters>(sum, part);
      sum.latency += part.latency;
    }
    return sum;
  }
};

}  // namespace subutai::noc
