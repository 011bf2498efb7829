#include "models/memory/memory_params.hpp"

#include <set>

namespace subutai::models {

std::vector<TileId> default_controller_tiles(std::uint32_t width, std::uint32_t height) {
  const auto at = [width](std::uint32_t x, std::uint32_t y) {
    return static_cast<TileId>(x + width * y);
  };
  const std::set<TileId> tiles{at(width / 2, 0), at(width - 1, height / 2),
                               at((width - 1) / 2, height - 1), at(0, (height - 1) / 2)};
  return {tiles.begin(), tiles.end()};
}

std::vector<TileId> corner_tiles(std::uint32_t width, std::uint32_t height) {
  std::set<TileId> tiles;
  for (const std::uint32_t tile : {0U, width - 1, width * (height - 1), width * height - 1})
    tiles.insert(static_cast<TileId>(tile));
  return {tiles.begin(), tiles.end()};
}

}  // namespace subutai::models
