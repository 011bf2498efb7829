#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/types.hpp"

namespace subutai::noc {

/// How closely the mesh is simulated: by Mesh or by FastMesh.
enum class NetworkModel : std::uint8_t { Exact, Fast };

/// The shape and the timing of a mesh. docs/model/hardware.md gives the rules behind these
/// formulas.
struct MeshParams {
  std::uint32_t width = 8;
  std::uint32_t height = 8;
  std::uint32_t buffer_flits = 16;  ///< On every router input.
  std::uint32_t flit_bits = 32;
  std::uint32_t router_cycles = 2;
  std::uint32_t link_cycles = 1;
  NetworkModel model = NetworkModel::Exact;  ///< Only make_network() looks at it, and at the rest.
  std::uint32_t tiles_per_router = 1;        ///< Neighbours in a row. It must divide `width`.
  bool routes_within_tile = false;           ///< Even a packet for its own tile crosses the router.
  std::uint32_t mhz = 1;                     ///< Only its ratio to `clients_mhz` counts.
  std::uint32_t clients_mhz = 1;

  static constexpr std::uint32_t max_side = 32;

  /// Throws InputError unless a mesh can be built from these values.
  void check() const;

  std::uint32_t tile_count() const { return width * height; }
  std::uint32_t x_of(TileId tile) const { return static_cast<std::uint32_t>(tile) % width; }
  std::uint32_t y_of(TileId tile) const { return static_cast<std::uint32_t>(tile) / width; }
  TileId tile_at(std::uint32_t x, std::uint32_t y) const {
    return static_cast<TileId>(x + width * y);
  }

  /// The router-to-router links between two tiles.
  std::uint32_t hops(TileId from, TileId to) const {
    const auto apart = [](std::uint32_t a, std::uint32_t b) { return a > b ? a - b : b - a; };
    return apart(x_of(from) / tiles_per_router, x_of(to) / tiles_per_router) +
           apart(y_of(from), y_of(to));
  }

  /// Even an empty packet has a head flit.
  std::uint32_t flits_of(std::uint32_t bits) const {
    return (std::max(bits, 1U) - 1) / flit_bits + 1;
  }

  /// From a flit's leaving its source to its first arbitration.
  Cycles injection_cycles() const { return Cycles{link_cycles} + 1; }
  /// From one arbitration of a flit to its next, or to its arrival.
  Cycles hop_cycles() const { return Cycles{router_cycles} + link_cycles; }
  /// From a flit's leaving a buffer until the sender may fill its slot again.
  Cycles credit_cycles() const { return Cycles{link_cycles} + 1; }
  /// A buffer of fewer flits than this cannot keep its link busy.
  Cycles credit_round_trip() const { return hop_cycles() + credit_cycles(); }

  /// From a packet's creation to the arrival of its tail, in an otherwise empty mesh.
  Cycles zero_load_latency(std::uint32_t hops, std::uint32_t flits) const {
    const Cycles per_buffer = std::max<Cycles>(credit_round_trip(), buffer_flits);
    const Cycles body = (flits - 1) / buffer_flits * per_buffer + (flits - 1) % buffer_flits;
    return injection_cycles() + hop_cycles() * (hops + 1) + body;
  }
};

}  // namespace subutai::noc
