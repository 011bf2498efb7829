#include <numeric>

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

constexpr std::array<std::string_view, noc::traffic_class_count> class_keys = {
    "sync", "coherence", "kernel", "background"};

Json describe_l1(const models::L1Stats& stats) {
  return {{"hits", stats.hits},
          {"misses", stats.misses},
          {"invalidations", stats.invalidations},
          {"evictions", stats.evictions},
          {"writebacks", stats.writebacks}};
}

Json describe_link(const noc::LinkStats& link, Cycles duration) {
  Json json = {{"from", index(link.from)}, {"to", index(link.to)}};
  json["utilization"] =
      share(std::accumulate(link.flits.begin(), link.flits.end(), std::uint64_t{0}), duration);
  for (std::size_t kind = 0; kind < class_keys.size(); ++kind) {
    json[std::string(class_keys[kind]) + "_flits"] = link.flits[kind];
  }
  return json;
}

Json describe_class(const noc::ClassStats& stats, Clock clock) {
  return {{"packets", stats.packets},
          {"flits", stats.flits},
          {"packet_hops", stats.packet_hops},
          {"flit_hops", stats.flit_hops},
          {"local_packets", stats.local_packets},
          {"latency", describe_latencies(stats.latency, clock)}};
}

}  // namespace

Json describe_sync_units(const FinishedRun& run) {
  Json units = Json::array();
  for (const auto& [tile, stats] : run.hardware.sync_units) {
    const guest::TileDemand& demand = run.guest.placement_stats().demand[index(tile)];
    units.push_back({{"tile", index(tile)},
                     {"requests", stats.requests},
                     {"busy_ns", run.config.clock.to_ns(stats.busy_cycles)},
                     {"scratchpad_accesses", stats.scratchpad_accesses},
                     {"peak_input_queue", stats.peak_input_queue},
                     {"peak_control_entries", stats.peak_control_entries},
                     {"peak_control_entries_wanted",
                      std::max(stats.peak_control_entries, demand.control_entries.peak())},
                     {"peak_queue_entries", stats.peak_queue_entries},
                     {"peak_queue_entries_wanted", demand.queue_entries.peak()},
                     {"refused_allocations", stats.refused_allocations},
                     {"refused_locks", stats.refused_locks},
                     {"refused_waits", stats.refused_waits},
                     {"software_fallbacks", demand.software_fallbacks}});
  }
  return units;
}

Json describe_noc(const noc::MeshStats& stats, Cycles duration, Clock clock) {
  noc::ClassStats program;
  for (const auto kind :
       {noc::TrafficClass::Sync, noc::TrafficClass::Coherence, noc::TrafficClass::Kernel}) {
    const noc::ClassStats& part = stats.of(kind);
    program.packets += part.packets;
    program.flits += part.flits;
    program.packet_hops += part.packet_hops;
    program.flit_hops += part.flit_hops;
    program.local_packets += part.local_packets;
    program.latency += part.latency;
  }
  Json json = describe_class(program, clock);
  for (std::size_t kind = 0; kind < class_keys.size(); ++kind) {
    json[std::string(class_keys[kind])] = describe_class(stats.classes[kind], clock);
  }

  Json links = Json::array();
  double busiest = 0;
  for (const noc::LinkStats& link : stats.links) {
    links.push_back(describe_link(link, duration));
    busiest = std::max(busiest, links.back()["utilization"].get<double>());
  }
  json["busiest_link_utilization"] = busiest;
  json["links"] = std::move(links);
  return json;
}

Json describe_caches(const HardwareStats& stats, Clock clock) {
  const models::L2Stats& l2 = stats.l2;
  Json json;
  json["l1d"] = describe_l1(stats.l1d);
  json["l1i"] = describe_l1(stats.l1i);
  json["l2"] = {{"hits", l2.hits},
                {"misses", l2.misses},
                {"invalidations", l2.invalidations},
                {"evictions", l2.evictions},
                {"writebacks", l2.writebacks},
                {"forwards", l2.forwards},
                {"recalls", l2.recalls},
                {"peak_waiting", l2.peak_waiting}};
  json["memory"] = {{"reads", stats.memory.reads},
                    {"writes", stats.memory.writes},
                    {"busy_ns", clock.to_ns(stats.memory.busy_cycles)}};
  return json;
}

}  // namespace subutai::platform
