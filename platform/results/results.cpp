#include "platform/results/results.hpp"

#include <cmath>

#include "platform/config/loader.hpp"
#include "platform/results/formats.hpp"
#include "platform/results/host.hpp"
#include "platform/results/saturation.hpp"
#include "platform/results/sections.hpp"

namespace subutai::platform {

double rounded(double value) { return std::round(value * 1000) / 1000; }

double share(std::uint64_t part, std::uint64_t whole) {
  return whole == 0
             ? 0
             : std::round(1e6 * static_cast<double>(part) / static_cast<double>(whole)) / 1e6;
}

Json describe_latencies(const Histogram& cycles, Clock clock) {
  return {{"count", cycles.count()},
          {"mean_ns", rounded(cycles.mean() * 1000 / clock.mhz)},
          {"p50_ns", clock.to_ns(cycles.percentile(50))},
          {"p99_ns", clock.to_ns(cycles.percentile(99))},
          {"max_ns", clock.to_ns(cycles.max())}};
}

std::vector<guest::WorkloadReport> reports_of(const guest::Guest& guest) {
  std::vector<guest::WorkloadReport> reports;
  for (const guest::Process& process : guest.processes())
    reports.push_back(process.workload().report());
  return reports;
}

Json make_results(const FinishedRun& run, std::size_t max_objects) {
  const Clock clock = run.config.clock;
  Json warnings = Json::array();
  warn_about_replay(run, warnings);
  Json results = Json::object();
  // An ordered object copies all that it holds when it grows, and there may be a million threads.
  results.get_ref<Json::object_t&>().reserve(32);
  results["format"] = results_format;
  results["config"] = to_json(run.config);
  results["total_ns"] = clock.to_ns(run.end);
  results["applications"] = describe_applications(run);
  results["unfairness"] = unfairness_of(results["applications"]);
  results["operations"] = describe_operations(run.guest.calls(), clock);
  results["objects"] = describe_objects(run, max_objects);
  results["marks"] = describe_marks(run);
  results["sync_units"] = describe_sync_units(run);
  warn_of_small_hardware(run, warnings);
  results["fallbacks"] = describe_fallbacks(run, warnings);
  results["noc"] = describe_noc(run.hardware.mesh, run.end, clock);
  if (const auto warning = saturation_warning(run)) warnings.push_back(*warning);
  results["caches"] = describe_caches(run.hardware, clock);
  results["replay"] = describe_replay(run);
  results["scheduler"] = describe_scheduler(run);
  results["placement"] = describe_placement(run);
  results["neoconditions"] = describe_neoconditions(run);
  results["undelegated"] = describe_undelegated(run);
  results["rcl"]["servers"] = describe_servers(run);
  results["area"] = run.config.report.area ? describe_area(run.config) : Json();
  results["energy"] = run.config.report.energy ? describe_energy(run) : Json();
  results["warnings"] = warnings;
  results["host"] = describe_host(run.wheel_events);
  return results;
}

}  // namespace subutai::platform
