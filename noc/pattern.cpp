#include "noc/pattern.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/errors.hpp"
#include "sim/spelling.hpp"

namespace subutai::noc {
namespace {

/// Cuts the tiles into two halves and interleaves them. For a power of two, that rotates the bits.
TileId shuffled(TileId tile, std::uint32_t tile_count) {
  const std::size_t half = (tile_count + 1) / 2;
  return static_cast<TileId>(index(tile) % half * 2 + index(tile) / half);
}

}  // namespace

Pattern pattern_named(std::string_view name) {
  const auto* const found = std::ranges::find(pattern_names, name);
  if (found == pattern_names.end()) {
    throw UnknownName("unknown traffic pattern '{}'; did you mean '{}'? The patterns are {}", name,
                      nearest(name, pattern_names), fmt::join(pattern_names, ", "));
  }
  return static_cast<Pattern>(found - pattern_names.begin());
}

void check_pattern(Pattern pattern, const MeshParams& mesh) {
  if (pattern == Pattern::Transpose && mesh.width != mesh.height) {
    throw InputError(
        "the transpose pattern sends from (x, y) to (y, x), so it needs a square mesh, not {}x{}",
        mesh.width, mesh.height);
  }
}

TileId destination_of(Pattern pattern, const MeshParams& mesh, TileId source, Random& random) {
  const auto shifted = [&](std::uint32_t x_step, std::uint32_t y_step) {
    return mesh.tile_at((mesh.x_of(source) + x_step) % mesh.width,
                        (mesh.y_of(source) + y_step) % mesh.height);
  };
  switch (pattern) {
    case Pattern::Uniform:
      return static_cast<TileId>(random.below(mesh.tile_count()));
    case Pattern::Transpose:
      return mesh.tile_at(mesh.y_of(source), mesh.x_of(source));
    case Pattern::Bitcomp:
      return static_cast<TileId>(mesh.tile_count() - 1 - index(source));
    case Pattern::Hotspot:
      return mesh.tile_at((mesh.width - 1) / 2, (mesh.height - 1) / 2);
    case Pattern::Tornado:
      return shifted((mesh.width - 1) / 2, (mesh.height - 1) / 2);
    case Pattern::Neighbor:
      return shifted(1, 1);
    case Pattern::Shuffle:
      return shuffled(source, mesh.tile_count());
  }
  throw Failure("internal error: unknown traffic pattern");
}

}  // namespace subutai::noc
