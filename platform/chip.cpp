#include "platform/chip.hpp"

#include <fmt/core.h>

#include "noc/traffic.hpp"

namespace subutai::platform {

using noc::Endpoint;

Tile::Tile(const sc_core::sc_module_name& name, TileId id, Wheel& wheel, noc::Mesh& mesh,
           const Config& config, bool has_memory)
    : sc_module(name),
      core_("core", id, wheel, config.memory),
      l1d_("l1d", {id, Endpoint::L1Data}, wheel, config.memory, config.mesh.tile_count()),
      l1i_("l1i", {id, Endpoint::L1Instruction}, wheel, config.memory, config.mesh.tile_count()),
      l2_("l2", {id, Endpoint::L2}, wheel, config.memory, config.mesh.tile_count()) {
  const std::uint32_t tiles = config.mesh.tile_count();
  core_.bind(l1d_, l1i_);
  mesh.attach(core_);
  mesh.attach(l1d_);
  mesh.attach(l1i_);
  mesh.attach(l2_);
  if (std::ranges::binary_search(config.tiles_with_units, id)) {
    sync_unit::UnitParams unit = config.unit;
    if (config.is_slow(id)) unit.spm_cycles = config.slow_spm_cycles;
    mesh.attach(sync_unit_.emplace("sync_unit", noc::Node{id, Endpoint::SyncUnit}, wheel, unit,
                                   config.mesh));
  }
  if (config.unit.multicast) {
    mesh.attach(relay_.emplace("relay", noc::Node{id, Endpoint::Multicast}, wheel, config.mesh));
  }
  if (has_memory) {
    mesh.attach(
        memory_.emplace("memory", noc::Node{id, Endpoint::Memory}, wheel, config.memory, tiles));
  }
}

void Tile::add_stats_to(HardwareStats& stats) const {
  stats.l1d += l1d_.stats();
  stats.l1i += l1i_.stats();
  stats.l2 += l2_.model().stats();
  if (memory_) stats.memory += memory_->model().stats();
  if (sync_unit_) stats.sync_units.emplace_back(core_.node().tile, sync_unit_->model().stats());
}

Chip::Chip(const sc_core::sc_module_name& name, Wheel& wheel, const Config& config,
           std::span<const TileId> external_memories)
    : sc_module(name), config_(config), mesh_("mesh", wheel, config.mesh) {
  for (std::uint32_t tile = 0; tile < config.mesh.tile_count(); ++tile) {
    const auto id = static_cast<TileId>(tile);
    const bool has_memory = std::ranges::binary_search(config.memory.controller_tiles, id) &&
                            std::ranges::count(external_memories, id) == 0;
    tiles_.push_back(std::make_unique<Tile>(fmt::format("tile_{}", tile).c_str(), id, wheel, mesh_,
                                            config, has_memory));
  }
  if (const auto& [rate, pattern, packet_flits] = config.background; rate > 0) {
    background_ = std::make_unique<noc::BackgroundTraffic>("background", wheel, mesh_, config.mesh,
                                                           noc::pattern_named(pattern), rate,
                                                           packet_flits, config.seed);
  }
}

guest::Machine Chip::machine() const {
  std::vector<models::Core*> cores;
  cores.reserve(tiles_.size());
  for (const auto& tile : tiles_) cores.push_back(&tile->core());
  return {config_.clock, std::move(cores), config_.memory.l1d.lines(), config_.unit,
          config_.tiles_with_units};
}

HardwareStats Chip::stats() const {
  HardwareStats stats;
  stats.mesh = mesh_.stats();
  if (background_) stats.background_lag = background_->lag();
  for (const auto& tile : tiles_) tile->add_stats_to(stats);
  return stats;
}

}  // namespace subutai::platform
