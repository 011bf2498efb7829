// The traffic on the mesh.

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <numeric>

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

/// By index(TrafficClass).
constexpr std::array<std::string_view, noc::traffic_class_count> class_keys = {
    "sync", "coherence", "kernel", "background"};

double utilization_of(const noc::LinkStats& link, Cycles duration) {
  return share(std::accumulate(link.flits.begin(), link.flits.end(), std::uint64_t{0}), duration);
}

Json describe_link(const noc::LinkStats& link, Cycles duration) {
  Json json = {{"from", index(link.from)}, {"to", index(link.to)}};
  json["utilization"] = utilization_of(link, duration);
  for (std::size_t kind = 0; kind < class_keys.size(); ++kind) {
    json[std::string(class_keys[kind]) + "_flits"] = link.flits[kind];
  }
  return json;
}

Json describe_class(const noc::ClassStats& stats, Clock clock) {
  Json json = describe_counters<noc::PacketCounters>(stats, clock);
  json["latency"] = describe_latencies(stats.latency, clock);
  return json;
}

}  // namespace

Json describe_noc(const noc::MeshStats& stats, Cycles duration, Clock clock, bool links) {
  Json json = describe_class(stats.of_program(), clock);
  for (std::size_t kind = 0; kind < class_keys.size(); ++kind) {
    json[std::string(class_keys[kind])] = describe_class(stats.classes[kind], clock);
  }

  Json each_link = Json::array();
  double busiest = 0;
  for (const noc::LinkStats& link : stats.links) {
    if (links) each_link.push_back(describe_link(link, duration));
    busiest = std::max(busiest, utilization_of(link, duration));
  }
  json["busiest_link_utilization"] = busiest;
  json["links"] = std::move(each_link);
  return json;
}

void warn_of_saturation(const FinishedRun& run, Json& warnings) {
  if (const std::string& warning = run.hardware.mesh.warning; !warning.empty()) {
    warnings.push_back(warning);
  }
  // A burst of the program's own packets can hold a source back for a moment, but only overload
  // gives it a lag that grows with the run.
  constexpr double tolerated_lag = 0.01;
  const double lag = share(run.hardware.background_lag, run.end);
  if (lag <= tolerated_lag) return;
  warnings.push_back(fmt::format(
      "the mesh is saturated: one tile could send only {:.0f}% of its background traffic, and the "
      "program's packets waited behind full queues; lower noc.background.rate from {}",
      100 * (1 - lag), run.config.background.rate));
}

FieldTables document_network() {
  std::vector<std::string> places = {"noc", "region.noc"};
  for (const std::string_view key : class_keys) places.push_back(fmt::format("noc.{}", key));
  return {{"Packets", std::move(places),
           "There are four classes of traffic: to and from sync units, between caches and memory, "
           "between the kernels of different cores, and synthetic background traffic. `noc` itself "
           "has the sum of the first three, which are the program's. Each but `region.noc` also "
           "has a `latency`, "
           "the [distribution](#distributions) of the time from a packet's reaching the network "
           "interface to the arrival of its last flit.",
           fields_of<noc::PacketCounters>()},
          {"Links",
           {"noc"},
           "A link is one direction of the connection between two neighbouring routers.",
           {{"busiest_link_utilization", "", "The highest `utilization` of any link"},
            {"links[].from", "", "The tile where the link starts"},
            {"links[].to", "", "The tile where it ends"},
            {"links[].utilization", "", "Its flits over the mesh's cycles in the run"},
            {"links[].sync_flits", "flits", "Its flits of sync traffic"},
            {"links[].coherence_flits", "flits", "Its flits of coherence traffic"},
            {"links[].kernel_flits", "flits", "Its flits of kernel traffic"},
            {"links[].background_flits", "flits", "Its flits of background traffic"}}}};
}

}  // namespace subutai::platform
