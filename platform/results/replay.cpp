// How often the replay's rules acted, and warnings where they shaped the run.

#include <fmt/core.h>

#include "platform/results/sections.hpp"
#include "platform/results/summary.hpp"

namespace subutai::platform {
namespace {

/// The share of calls from which the replay's own work shows in the figures.
constexpr double large_added_share = 0.03;

guest::ReplayStats sum_over_replays(const FinishedRun& run) {
  guest::ReplayStats sum;
  for (const guest::WorkloadReport& report : run.reports) add_counters(sum, report.replay);
  return sum;
}

void warn_of_thinning(const guest::Process& process, std::string_view key,
                      const models::CacheParams& cache, std::uint32_t filter_sets, Json& warnings) {
  const std::uint64_t sets = cache.lines() / cache.ways;
  if (sets % filter_sets == 0) return;
  warnings.push_back(fmt::format(
      "{}: its accesses were thinned for caches with a multiple of {} sets, and {} has {}, so "
      "some misses are lacking; use a larger cache or fewer ways, or execute the program",
      application_name(process), filter_sets, key, sets));
}

}  // namespace

Json describe_replay(const FinishedRun& run) {
  return describe_counters(sum_over_replays(run), run.config.clock,
                           {{"events", run.guest.calls().events_done}});
}

Json describe_notes(const FinishedRun& run) {
  Json notes = Json::array();
  for (const guest::Process& process : run.guest.processes()) {
    for (const std::string& note : run.reports[process.number()].notes)
      notes.push_back(fmt::format("{}: {}", application_name(process), note));
  }
  return notes;
}

void warn_about_replay(const FinishedRun& run, Json& warnings) {
  for (const guest::Process& process : run.guest.processes()) {
    for (const std::string& warning : run.reports[process.number()].warnings)
      warnings.push_back(fmt::format("{}: {}", application_name(process), warning));
    if (const auto& caches = run.reports[process.number()].thinned_for) {
      const models::MemoryParams& memory = run.config.memory;
      warn_of_thinning(process, "cache.l1d", memory.l1d, caches->data_sets, warnings);
      warn_of_thinning(process, "cache.l1i", memory.l1i, caches->instruction_sets, warnings);
    }
  }
  const guest::CallStats& stats = run.guest.calls();
  const guest::ReplayStats replays = sum_over_replays(run);
  std::uint64_t calls = 0;
  for (std::size_t op = 0; op < traces::op_count; ++op) {
    if (is_call(keyword(static_cast<traces::Op>(op)))) calls += stats.operations[op].count();
  }
  if (share(replays.added_calls, calls) >= large_added_share) {
    warnings.push_back(fmt::format(
        "the replay added {:.1f}% to the program's calls to keep the recorded order, so the time "
        "of synchronization comes out too long; execute the program to compare back ends",
        100 * share(replays.added_calls, calls)));
  }
  if (share(replays.permit_stalls, calls) >= large_added_share) {
    warnings.push_back(fmt::format(
        "{:.1f}% of the calls were held back to keep the recorded order of a semaphore's permits, "
        "where the program might have taken them in another; execute the program to compare back "
        "ends",
        100 * share(replays.permit_stalls, calls)));
  }
}

FieldTables document_replay() {
  return {{"Replay",
           {"replay"},
           "The replay has [rules](../model/replay.md#the-rules) that keep a recording valid when "
           "its threads meet in a new order. "
           "These fields count how often each rule acted, over all applications. A signal is "
           "*published* at the moment from which its waiter may go on.",
           fields_around({{"events", "events", "Trace events that were executed"}},
                         counters_of<guest::ReplayStats>),
           "A run warns if `added_calls` or `permit_stalls` reaches 3% of the program's calls."}};
}

}  // namespace subutai::platform
