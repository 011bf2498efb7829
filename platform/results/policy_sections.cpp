#include <set>

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

Json describe_histogram(const Histogram& histogram, Clock clock) {
  Json json = describe_latencies(histogram, clock);
  Json& buckets = json["buckets"] = Json::array();
  const auto counts = histogram.counts_by_bit_width();
  for (std::size_t bits = 0; bits < counts.size(); ++bits) {
    buckets.push_back({{"below_ns", clock.to_ns(Cycles{1} << bits)}, {"count", counts[bits]}});
  }
  return json;
}

Json describe_priority(const guest::PriorityStats& stats) {
  return {{"slots_extended", stats.slots_extended},
          {"preemptions", stats.preemptions},
          {"queue_jumps", stats.queue_jumps},
          {"lapsed", stats.lapsed}};
}

std::uint64_t sum_over_units(const FinishedRun& run,
                             std::uint64_t sync_unit::ExtensionStats::* count) {
  std::uint64_t sum = 0;
  for (const auto& [tile, stats] : run.hardware.sync_units) sum += stats.extensions.*count;
  return sum;
}

}  // namespace

Json unfairness_of(const Json& applications) {
  std::set<double> slowdowns;
  for (const Json& application : applications) {
    if (application["slowdown"].is_null()) return nullptr;
    slowdowns.insert(application["slowdown"].get<double>());
  }
  return rounded(*slowdowns.rbegin() / *slowdowns.begin());
}

Json describe_histograms(const guest::Histograms& histograms, Clock clock) {
  return {{"critical_sections", describe_histogram(histograms.critical_sections, clock)},
          {"mutex_queue", describe_histogram(histograms.mutex_queue, clock)},
          {"ready_queue", describe_histogram(histograms.ready_queue, clock)}};
}

Json describe_scheduler(const FinishedRun& run) {
  const guest::SchedulerStats& stats = run.guest.scheduler_stats();
  Json json = {{"switches", stats.switches},
               {"migrations", stats.migrations},
               {"csa", describe_priority(stats.csa)},
               {"barrier_aware", describe_priority(stats.barrier_aware)}};
  json["barrier_aware"]["hints"] = sum_over_units(run, &sync_unit::ExtensionStats::straggler_hints);
  json["grants_out_of_order"] =
      sum_over_units(run, &sync_unit::ExtensionStats::grants_out_of_order);
  return json;
}

Json describe_placement(const FinishedRun& run) {
  const guest::PlacementStats& stats = run.guest.placement_stats();
  return {
      {"moves_to_hardware", stats.moves_to_hardware},
      {"moves_to_software", stats.moves_to_software},
      {"entries_reclaimed", sum_over_units(run, &sync_unit::ExtensionStats::entries_reclaimed)}};
}

Json describe_neoconditions(const FinishedRun& run) {
  Json json = Json::array();
  for (std::size_t application = 0; application < run.reports.size(); ++application) {
    for (const auto& [condition, converted, mutex_dropped, reason] :
         run.reports[application].neoconditions) {
      json.push_back({{"name", condition},
                      {"application", application},
                      {"converted", converted},
                      {"mutex_dropped", mutex_dropped},
                      {"reason", reason}});
    }
  }
  return json;
}

Json describe_marks(const FinishedRun& run) {
  const Clock clock = run.config.clock;
  Json json = Json::array();
  for (std::size_t application = 0; application < run.reports.size(); ++application) {
    for (const auto& [from, to, stats] : run.reports[application].intervals) {
      const auto count = static_cast<double>(stats.count);
      json.push_back({{"application", application},
                      {"from", from},
                      {"to", to},
                      {"count", stats.count},
                      {"mean_ns", rounded(static_cast<double>(clock.to_ns(stats.total)) / count)},
                      {"min_ns", clock.to_ns(stats.shortest)},
                      {"max_ns", clock.to_ns(stats.longest)},
                      {"mean_misses", rounded(static_cast<double>(stats.misses) / count)},
                      {"span_ns", clock.to_ns(stats.last_end - stats.first_begin)}});
    }
  }
  return json;
}

Json describe_undelegated(const FinishedRun& run) {
  Json json = Json::array();
  for (const guest::Process& process : run.guest.processes()) {
    for (const guest::SyncObject& object : process.objects()) {
      if (object.undelegated == guest::SectionShape::Plain) continue;
      json.push_back({{"name", object.name},
                      {"application", process.number()},
                      {"reason", explain(object.undelegated)}});
    }
  }
  return json;
}

Json describe_servers(const FinishedRun& run) {
  Json json = Json::array();
  for (const auto& [core, stats] : run.guest.server_stats()) {
    const std::uint64_t chances = stats.active_passes * stats.clients;
    json.push_back(
        {{"core", index(core)},
         {"clients", stats.clients},
         {"sections", stats.sections},
         {"section_ns", run.config.clock.to_ns(stats.section_cycles)},
         {"use_rate", share(stats.sections, chances)},
         {"false_serialization_rate", share(stats.locks_in_passes - stats.active_passes, chances)},
         {"shared_pass_share", share(stats.passes_with_several_locks, stats.active_passes)},
         {"servicing_threads", stats.servicing_threads},
         {"rescues", stats.rescues}});
  }
  return json;
}

}  // namespace subutai::platform
