// The applications, their threads and the time between their marks.

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "platform/results/notes.hpp"
#include "platform/results/sections.hpp"
#include "platform/results/summary.hpp"

namespace subutai::platform {
namespace {

static_assert(time_accounts.size() == guest::account_count);

Json describe_thread(std::uint32_t number, const guest::Thread& thread, Clock clock) {
  const guest::ThreadStats& stats = thread.stats();
  Json json = {{"id", number},
               {"core", index(thread.core().tile())},
               {"start_ns", clock.to_ns(stats.start)},
               {"total_ns", clock.to_ns(stats.end) - clock.to_ns(stats.start)}};
  // The running sum is rounded to nanoseconds, not each part, so that the parts add up to the total
  // at any clock rate.
  Cycles so_far = stats.start;
  for (std::size_t account = 0; account < time_accounts.size(); ++account) {
    const Cycles before = std::exchange(so_far, so_far + stats.accounts[account]);
    json[time_accounts[account].key] = clock.to_ns(so_far) - clock.to_ns(before);
  }
  ensure(so_far == stats.end, "a thread's accounts do not add up to its life");
  // These two parts are capped at the whole. A waiter that trades places takes over the times of
  // the other's request, which may have begun before its own wait did.
  const Cycles sync = stats.accounts[index(guest::Account::Sync)];
  json["sync_mesh_ns"] = clock.to_ns(std::min(stats.sync_mesh_cycles, sync));
  json["sync_unit_ns"] = clock.to_ns(std::min(stats.sync_unit_cycles, sync));
  json["sync_on_core_ns"] = clock.to_ns(sync - stats.sync_asleep_cycles);
  return json;
}

Json describe_histogram(const Histogram& histogram, Clock clock) {
  Json json = describe_latencies(histogram, clock);
  Json& buckets = json["buckets"] = Json::array();
  const auto counts = histogram.counts_by_bit_width();
  for (std::size_t bits = 0; bits < counts.size(); ++bits) {
    buckets.push_back({{"below_ns", clock.to_ns(Cycles{1} << bits)}, {"count", counts[bits]}});
  }
  return json;
}

Json describe_histograms(const guest::Histograms& histograms, Clock clock) {
  return {{"critical_sections", describe_histogram(histograms.critical_sections, clock)},
          {"mutex_queue", describe_histogram(histograms.mutex_queue, clock)},
          {"ready_queue", describe_histogram(histograms.ready_queue, clock)}};
}

}  // namespace

std::string application_name(const guest::Process& process) {
  std::filesystem::path path = process.workload().source();
  for (const char* extension : {".zst", ".gz", ".trace"}) {
    if (path.extension() == extension) path.replace_extension();
  }
  return path.filename().string();
}

Json describe_applications(const FinishedRun& run) {
  const Clock clock = run.config.clock;
  Json applications = Json::array();
  for (const guest::Process& application : run.guest.processes()) {
    Json threads = Json::array();
    Cycles end = 0;
    const guest::WorkloadReport& report = run.reports[application.number()];
    const auto& program = report.program;
    for (const guest::Process::Member& member : application.members()) {
      const guest::Thread& thread = application.thread_of(member);
      threads.push_back(describe_thread(member.number, thread, clock));
      threads.back()["instructions"] =
          program && member.number < program->thread_instructions.size()
              ? program->thread_instructions[member.number]
              : 0;
      end = std::max(end, thread.stats().end);
    }
    applications.push_back({{"name", application_name(application)},
                            {"trace_hash", report.content_hash},
                            {"has_accesses", report.has_accesses},
                            {"total_ns", clock.to_ns(end)},
                            {"region_ns", region_ns(application.region(), end, clock)}});
    Json& json = applications.back();
    json["time_base"] = describe_time_base(report.time_base.value_or(traces::TimeBase{}));
    json["instructions"] = instructions_of(report);
    json["exit_status"] = program ? Json(program->exit_status) : Json();
    const Cycles alone = run.alone.empty() ? 0 : run.alone[application.number()];
    json["alone_ns"] = run.alone.empty() ? Json() : Json(clock.to_ns(alone));
    json["slowdown"] = alone == 0 ? Json() : Json(share(end, alone));
    json["histograms"] = application.histograms() == nullptr
                             ? Json()
                             : describe_histograms(*application.histograms(), clock);
    json["program"] = program ? describe_program(*program, clock) : Json();
    json["threads"] = std::move(threads);
  }
  return applications;
}

Json unfairness_of(const Json& applications) {
  std::set<double> slowdowns;
  for (const Json& application : applications) {
    if (application["slowdown"].is_null()) return nullptr;
    slowdowns.insert(application["slowdown"].get<double>());
  }
  return rounded(*slowdowns.rbegin() / *slowdowns.begin());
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

FieldTables document_applications() {
  const std::string histograms = "applications[].histograms.";
  return {
      {"Applications",
       {"applications[]"},
       "There is one application for each trace or program, in the order of the command line. "
       "Other sections "
       "refer to it by its position, counting from 0.",
       {{"name", "", "The name of its file, without a trace's extensions"},
        {"trace_hash", "", "A hash of the trace's or the program's content"},
        {"has_accesses", "", "Whether it has memory accesses, as a program always does"},
        {"total_ns", "ns", "When its last thread ended, counted from the start of the run"},
        {"region_ns", "ns", "The length of its own region of interest; `total_ns` without one"},
        {"time_base.unit", "",
         "What its `compute` [counts](traces.md#the-time-base); `cycles` for a program"},
        {"time_base.cycles_per_unit", "cycles",
         "The factor that the replay applied, before `core.compute_scale`"},
        {"instructions", "instructions", "What its threads executed; 0 for a trace"},
        {"exit_status", "",
         "A program's exit status, or 128 and the number of the signal that ended it; null for a "
         "trace"},
        {"alone_ns", "ns", "Its run time with the chip to itself; null without `report.slowdowns`"},
        {"slowdown", "", "`total_ns` over `alone_ns`; null without `report.slowdowns`"}}},
      {"Threads",
       {"applications[].threads[]"},
       "A thread's `total_ns` is exactly the sum of the six fields that follow it.",
       {{"id", "",
         "Its number in the trace. A program's threads count from 0, in order of creation"},
        {"core", "", "The core that it ended on"},
        {"start_ns", "ns", "When it was created"},
        {"total_ns", "ns", "From its creation to its end"},
        {"compute_ns", "ns", "In `compute`, or executing a program's instructions"},
        {"memory_ns", "ns",
         "In `read`, `write`, `fetch` and `add`, or in a program's cache misses"},
        {"sync_ns", "ns",
         "In synchronization calls, `create` and `join`, whether running, polling or asleep"},
        {"scheduler_ns", "ns",
         "Runnable but not running: waiting for the core, in a switch, or interrupted"},
        {"sleep_ns", "ns", "In `sleep`"},
        {"replay_stall_ns", "ns", "Held back by the replay to keep the recorded order"},
        {"sync_mesh_ns", "ns", "The part of `sync_ns` that messages spent on the mesh"},
        {"sync_unit_ns", "ns", "The part of `sync_ns` that requests spent in sync units"},
        {"sync_on_core_ns", "ns",
         "The part of `sync_ns` in which the thread ran or polled instead of sleeping"},
        {"instructions", "instructions", "What it executed; 0 for a trace"}},
       "`sync_mesh_ns` and `sync_unit_ns` follow the chain of messages that ended each wait. That "
       "chain holds the cache misses of the call and the request that caused the reply, which may "
       "be another thread's unlock."},
      {"Histograms",
       {histograms + "critical_sections", histograms + "mutex_queue", histograms + "ready_queue"},
       "They show how long mutexes were held, how long locks waited if they had to, and how long "
       "runnable threads waited for a core. Each also has the fields of a "
       "[distribution](#distributions). `histograms` is null without `report.histograms`.",
       {{"buckets[].below_ns", "ns",
         "The bucket's upper bound, which doubles from one bucket to the next"},
        {"buckets[].count", "samples", "Samples below that bound that are in no earlier bucket"}}},
      {"Marks",
       {"marks[]"},
       "There is one entry for each pair of `mark` events that follow each other in a thread.",
       {{"application", "", "The application's position"},
        {"from", "", "The name of the first mark"},
        {"to", "", "The name of the second mark"},
        {"count", "times", "How often any thread went from one to the other"},
        {"mean_ns", "ns", "The mean time between them, time off the core included"},
        {"min_ns", "ns", "The shortest such time"},
        {"max_ns", "ns", "The longest such time"},
        {"mean_misses", "misses",
         "The mean number of L1 data misses of the trace's own accesses between them"},
        {"span_ns", "ns", "From the first thread's `from` to the last thread's `to`"}}}};
}

}  // namespace subutai::platform
