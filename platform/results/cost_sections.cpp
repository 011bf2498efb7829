// What the hardware costs: area and energy.

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

// Table 6.6 of the thesis: 28 nm, 1 GHz, and a scratchpad of 1 KiB.
constexpr double interface_um2 = 13539.23;
constexpr double state_machine_um2 = 2626.21;
constexpr double scratchpad_um2_per_kib = 3702;

Cycles spinning_cycles(const guest::Guest& guest) {
  Cycles cycles = 0;
  for (const guest::Process& process : guest.processes()) {
    for (const guest::Process::Member& member : process.members())
      cycles += process.thread_of(member).stats().spin_cycles;
  }
  return cycles;
}

}  // namespace

Json describe_area(const Config& config) {
  const std::uint32_t bytes =
      sync_unit::Layout(config.unit, config.mesh.tile_count()).scratchpad_bits() / 8;
  const double scratchpad_um2 = scratchpad_um2_per_kib * bytes / 1024;
  const double unit_um2 = state_machine_um2 + scratchpad_um2;
  const double total_mm2 = unit_um2 * static_cast<double>(config.tiles_with_units.size()) / 1e6;
  return {{"scratchpad_bytes", bytes},
          {"scratchpad_um2", rounded(scratchpad_um2)},
          {"scratchpad_is_estimate", bytes != 1024},
          {"unit_um2", rounded(unit_um2)},
          {"interface_overhead", unit_um2 / interface_um2},
          {"total_mm2", total_mm2},
          {"chip_overhead", total_mm2 / config.report.chip_mm2}};
}

Json describe_energy(const FinishedRun& run) {
  const HardwareStats& hardware = run.hardware;
  const EnergyParams& prices = run.config.energy;
  std::array<std::uint64_t, 2> scratchpad_accesses{};  // Fast, then slow.
  for (const auto& [tile, stats] : hardware.sync_units) {
    scratchpad_accesses[run.config.is_slow(tile) ? 1 : 0] += stats.scratchpad_accesses;
  }
  std::uint64_t flit_hops = 0;
  for (const noc::ClassStats& traffic : hardware.mesh.classes) flit_hops += traffic.flit_hops;
  flit_hops -= hardware.mesh.of(noc::TrafficClass::Background).flit_hops;

  Json json = {{"total_pj", 0}};
  double total_pj = 0;
  const auto add = [&](const char* key, std::uint64_t count, double price_pj) {
    const double pj = static_cast<double>(count) * price_pj;
    json[key] = {{"count", count}, {"pj", rounded(pj)}};
    total_pj += pj;
  };
  add("scratchpad_accesses", scratchpad_accesses[0], prices.scratchpad_access_pj);
  add("slow_scratchpad_accesses", scratchpad_accesses[1], prices.slow_scratchpad_access_pj);
  add("flit_hops", flit_hops, prices.flit_hop_pj);
  add("l1_accesses",
      hardware.l1d.hits + hardware.l1d.misses + hardware.l1i.hits + hardware.l1i.misses,
      prices.l1_access_pj);
  add("l2_accesses", hardware.l2.hits + hardware.l2.misses, prices.l2_access_pj);
  add("memory_accesses", hardware.memory.reads + hardware.memory.writes, prices.memory_access_pj);
  add("spin_cycles", spinning_cycles(run.guest), prices.spin_cycle_pj);
  json["total_pj"] = rounded(total_pj);
  return json;
}

}  // namespace subutai::platform
