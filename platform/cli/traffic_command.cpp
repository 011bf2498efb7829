#include <fmt/format.h>

#include "noc/traffic.hpp"
#include "platform/cli/common.hpp"
#include "platform/cli/progress_bar.hpp"
#include "platform/config/loader.hpp"
#include "platform/config/value_type.hpp"
#include "platform/results/host.hpp"
#include "platform/results/saturation.hpp"
#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

using noc::TrafficParams;

TrafficParams traffic_from(const Arguments& arguments, std::uint64_t seed) {
  const TrafficParams defaults;
  const std::string pattern = arguments.text("pattern").value_or("uniform");
  ValueType::choice({noc::pattern_names.begin(), noc::pattern_names.end()})
      .check(pattern, "--pattern");
  return {noc::pattern_named(pattern), arguments.number("rate", defaults.rate, 0, 1),
          static_cast<std::uint32_t>(arguments.whole("packet-flits", defaults.packet_flits, 1,
                                                     TrafficParams::max_packet_flits)),
          arguments.whole("cycles", defaults.cycles, TrafficParams::min_cycles,
                          TrafficParams::max_cycles),
          seed};
}

Json describe_traffic(const Config& config, const TrafficParams& traffic,
                      const noc::TrafficResult& result) {
  return {{"format", "subutai-traffic 1"},
          {"config", to_json(config)},
          {"pattern", noc::pattern_names[index(traffic.pattern)]},
          {"packet_flits", traffic.packet_flits},
          {"cycles", traffic.cycles},
          {"offered_flits_per_node_cycle", traffic.rate},
          {"avg_packet_latency", rounded(result.avg_packet_latency)},
          {"avg_network_latency", rounded(result.avg_network_latency)},
          {"avg_hops", rounded(result.avg_hops)},
          {"accepted_flits_per_node_cycle", result.accepted_flits_per_node_cycle},
          {"saturated", result.saturated ? 1 : 0},
          {"latency_standard_error", rounded(result.latency_standard_error)},
          {"p50_latency", result.p50_latency},
          {"p99_latency", result.p99_latency},
          {"zero_load_latency", rounded(result.zero_load_latency)},
          {"packets", result.packets},
          {"undelivered_packets", result.undelivered_packets},
          {"cycles_simulated", result.cycles_simulated},
          {"noc", describe_noc(result.mesh, result.cycles_simulated, config.clock)},
          {"warnings", traffic_warnings(result)},
          {"host", describe_host(result.wheel_events)}};
}

std::string summarize_latencies(const noc::TrafficResult& result) {
  if (result.packets == 0) return "Packet latency   not measured\nNetwork latency  not measured\n";
  return fmt::format(
      "Packet latency   {:.2f} +- {:.2f} cycles (p50 {}, p99 {}; {:.2f} in an empty mesh)\n"
      "Network latency  {:.2f} cycles over {:.2f} hops\n",
      result.avg_packet_latency, result.latency_standard_error, result.p50_latency,
      result.p99_latency, result.zero_load_latency, result.avg_network_latency, result.avg_hops);
}

std::string summarize_traffic(const noc::MeshParams& mesh, const TrafficParams& traffic,
                              const noc::TrafficResult& result) {
  return fmt::format(
      "{} traffic of {}-flit packets on {}x{}, {} cycles\n\n"
      "Offered load     {:.4f} flits per tile and cycle\n"
      "Accepted load    {:.4f}\n"
      "{}"
      "Saturated        {}\n",
      noc::pattern_names[index(traffic.pattern)], traffic.packet_flits, mesh.width, mesh.height,
      traffic.cycles, traffic.rate, result.accepted_flits_per_node_cycle,
      summarize_latencies(result),
      result.saturated ? "yes: the latencies depend on the length of the run" : "no");
}

int drive_mesh(const Arguments& arguments) {
  const Config config = config_from(arguments);
  const TrafficParams traffic = traffic_from(arguments, config.seed);
  Report report(arguments);
  const noc::TrafficResult result = noc::run_traffic(config.mesh, traffic, ProgressBar().updater());
  report.deliver(describe_traffic(config, traffic, result),
                 summarize_traffic(config.mesh, traffic, result));
  return 0;
}

}  // namespace

Command traffic_command() {
  return {.name = "traffic",
          .usage = "[OPTION]...",
          .summary = "Drive the mesh alone with synthetic traffic",
          .options = with_common_options(
              {{"pattern", "NAME",
                fmt::format("{}; the first by default", fmt::join(noc::pattern_names, ", "))},
               {"rate", "R", "Flits offered per tile and cycle; 0.05 by default"},
               {"packet-flits", "N", "Length of each packet; 3 by default"},
               {"cycles", "N", "Length of the measured window; 100000 by default"}}),
          .run = drive_mesh};
}

}  // namespace subutai::platform
