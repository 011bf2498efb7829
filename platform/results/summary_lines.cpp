#include "platform/results/summary_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "platform/results/program_summary.hpp"
#include "platform/results/summary.hpp"
#include "platform/results/text_table.hpp"

namespace subutai::platform {
namespace {

std::string priority_line(std::string_view label, const Json& stats) {
  return fmt::format("{:<12}{} slots extended, {} preemptions, {} queue jumps; lapsed {} times\n",
                     label, format_count(stats["slots_extended"]),
                     format_count(stats["preemptions"]), format_count(stats["queue_jumps"]),
                     format_count(stats["lapsed"]));
}

/// A line for each outcome, with the first few objects that had it.
std::string lines_by_outcome(const Json& results, const char* key, std::string_view label,
                             std::string (*outcome_of)(const Json&)) {
  constexpr std::size_t names_shown = 4;
  std::map<std::string, std::vector<std::string>> by_outcome;
  for (const Json& object : results[key])
    by_outcome[outcome_of(object)].push_back(object_label(results, object));
  std::string text;
  for (const auto& [outcome, names] : by_outcome) {
    text +=
        fmt::format("{:<12}{}", label,
                    fmt::join(std::span(names).first(std::min(names.size(), names_shown)), ", "));
    if (names.size() > names_shown) text += fmt::format(" and {} more", names.size() - names_shown);
    text += fmt::format(" {}\n", outcome);
  }
  return text;
}

std::string neocondition_outcome(const Json& verdict) {
  if (verdict["mutex_dropped"] == true) return "converted, mutex dropped";
  return (verdict["converted"] == true ? "converted, mutex kept: " : "not converted: ") +
         verdict["reason"].get<std::string>();
}

std::string delegation_lines(const Json& results) {
  std::string text = lines_by_outcome(results, "undelegated", "Mutexes", [](const Json& mutex) {
    return "fell back to futex: " + mutex["reason"].get<std::string>();
  });
  for (const Json& server : results["rcl"]["servers"]) {
    text +=
        fmt::format("Server {:<5}{} sections for {} clients; use rate {}, false serialization {}\n",
                    server["core"].get<int>(), format_count(server["sections"]),
                    format_count(server["clients"]), format_percent(server["use_rate"]),
                    format_percent(server["false_serialization_rate"]));
  }
  return text;
}

std::string histogram_lines(const Json& results) {
  std::string text;
  for (const Json& application : results["applications"]) {
    const Json& histograms = application["histograms"];
    if (histograms.is_null()) continue;
    const auto tail = [&](const char* key) { return format_duration(histograms[key]["p99_ns"]); };
    text += fmt::format(
        "p99         {}: {} in a critical section, {} queued for a mutex, {} for a core\n",
        application["name"].get<std::string>(), tail("critical_sections"), tail("mutex_queue"),
        tail("ready_queue"));
  }
  return text;
}

std::string count_of(const Json& rows, const char* key) {
  std::uint64_t sum = 0;
  for (const Json& row : rows) sum += row.at(key).get<std::uint64_t>();
  return format_count(sum);
}

std::string unit_lines(const Json& results) {
  const Json& units = results["sync_units"];
  const Json& fallbacks = results["fallbacks"];
  std::string text;
  if (fallbacks["objects_meant_for_hardware"] > 0) {
    text += fmt::format("Sync units  {} requests; refused {} locks and {} waits\n",
                        count_of(units, "requests"), count_of(units, "refused_locks"),
                        count_of(units, "refused_waits"));
    text += fmt::format("Fallbacks   {} of {} objects ran in software, with {} of the calls\n",
                        format_count(fallbacks["objects"]),
                        format_count(fallbacks["objects_meant_for_hardware"]),
                        format_percent(fallbacks["call_share"]));
  }
  return text;
}

std::string mesh_lines(const Json& results) {
  const Json& noc = results["noc"];
  std::string text;
  text += fmt::format(
      "Mesh        {} sync, {} coherence and {} kernel packets; busiest link {} used\n",
      format_count(noc["sync"]["packets"]), format_count(noc["coherence"]["packets"]),
      format_count(noc["kernel"]["packets"]), format_percent(noc["busiest_link_utilization"]));
  if (noc["background"]["packets"] > 0) {
    text += fmt::format("Background  {} packets\n", format_count(noc["background"]["packets"]));
  }
  return text;
}

std::string caches_line(const Json& results) {
  const Json& caches = results["caches"];
  return fmt::format("Caches      {} L1 data hits, {} misses, {} invalidations; {} L2 misses\n",
                     format_count(caches["l1d"]["hits"]), format_count(caches["l1d"]["misses"]),
                     format_count(caches["l1d"]["invalidations"]),
                     format_count(caches["l2"]["misses"]));
}

std::string replay_line(const Json& results) {
  if (std::ranges::all_of(results["applications"], ran_program)) return "";
  const Json& replay = results["replay"];
  return fmt::format(
      "Replay      {} events; {} waits skipped, {} places traded, {} calls added, {} stalls\n",
      format_count(replay["events"]), format_count(replay["waits_skipped"]),
      format_count(replay["places_traded"]), format_count(replay["added_calls"]),
      format_count(replay["guard_stalls"].get<std::uint64_t>() +
                   replay["permit_stalls"].get<std::uint64_t>()));
}

std::string scheduler_lines(const Json& results) {
  const Json& config = results["config"];
  const Json& scheduler = results["scheduler"];
  std::string text;
  if (config["os"]["scheduler"] == "csa") text += priority_line("CSA", scheduler["csa"]);
  if (!config["sync_unit"]["straggler_threshold"].is_null())
    text += priority_line("Stragglers", scheduler["barrier_aware"]);
  if (scheduler["migrations"] > 0)
    text += fmt::format("Migrations  {}\n", format_count(scheduler["migrations"]));
  if (config["sync_unit"]["queue_optimizer"] == true) {
    text += fmt::format("Optimizer   {} grants out of order\n",
                        format_count(scheduler["grants_out_of_order"]));
  }
  return text;
}

std::string placement_line(const Json& results) {
  if (results["config"]["sync"]["placement"] != "on_contention") return "";
  const Json& placement = results["placement"];
  return fmt::format("Placement   {} moves to hardware, {} back; {} idle entries reclaimed\n",
                     format_count(placement["moves_to_hardware"]),
                     format_count(placement["moves_to_software"]),
                     format_count(placement["entries_reclaimed"]));
}

std::string cost_lines(const Json& results) {
  std::string text;
  if (const Json& area = results["area"]; !area.is_null()) {
    text += fmt::format(
        "Area        {:.3f} mm2 at 28 nm: {} more per interface, {:.2f}% of the chip{}\n",
        area["total_mm2"].get<double>(), format_percent(area["interface_overhead"]),
        100 * area["chip_overhead"].get<double>(),
        area["scratchpad_is_estimate"] == true ? " (scratchpad estimated)" : "");
  }
  if (const Json& energy = results["energy"]; !energy.is_null()) {
    text += fmt::format(
        "Energy      {:.3f} uJ at the prices of energy.*, whose defaults are placeholders\n",
        energy["total_pj"].get<double>() / 1e6);
  }
  return text;
}

std::string host_line(const Json& results) {
  const double rate = results["host"].value("instructions_per_second", 0.0);
  return fmt::format(
      "Host        {:.2f} s of CPU time, {:.0f} MB{}\n",
      results["host"]["cpu_seconds"].get<double>(),
      results["host"]["peak_rss_bytes"].get<double>() / 1e6,
      rate == 0 ? "" : fmt::format(", {:.1f} million instructions a second", rate / 1e6));
}

}  // namespace

std::string summary_lines(const Json& results) {
  return unit_lines(results) + mesh_lines(results) + caches_line(results) + replay_line(results) +
         program_lines(results) + histogram_lines(results) +
         lines_by_outcome(results, "neoconditions", "Conditions", neocondition_outcome) +
         delegation_lines(results) + scheduler_lines(results) + placement_line(results) +
         cost_lines(results) + host_line(results);
}

}  // namespace subutai::platform
