#pragma once

#include <array>
#include <string_view>

#include "noc/mesh_params.hpp"
#include "sim/random.hpp"

namespace subutai::noc {

/// Where synthetic packets go. docs/reference/commands.md defines each.
enum class Pattern : std::uint8_t {
  Uniform,
  Transpose,
  Bitcomp,
  Hotspot,
  Tornado,
  Neighbor,
  Shuffle
};

/// By index(Pattern).
inline constexpr std::array<std::string_view, 7> pattern_names{
    "uniform", "transpose", "bitcomp", "hotspot", "tornado", "neighbor", "shuffle"};

/// Throws InputError if no pattern has that name.
Pattern pattern_named(std::string_view name);

/// Throws InputError if the pattern has no meaning on a mesh of this shape.
void check_pattern(Pattern pattern, const MeshParams& mesh);

/// Only Pattern::Uniform draws from `random`.
TileId destination_of(Pattern pattern, const MeshParams& mesh, TileId source, Random& random);

}  // namespace subutai::noc
