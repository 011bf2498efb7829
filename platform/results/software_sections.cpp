#include <fmt/core.h>

#include "platform/results/sections.hpp"
#include "platform/results/summary.hpp"
#include "sw_stack/driver/placement.hpp"

namespace subutai::platform {
namespace {

using guest::Fallback;

static_assert(time_accounts.size() == guest::account_count);
constexpr std::array<std::string_view, 5> fallback_keys = {
    "", "no_control_entry", "no_queue_entries", "mutex_in_software", "several_mutexes"};

/// The share of calls in software from which the figures say more about the futex than the unit.
constexpr double large_fallback_share = 0.05;
/// The share of calls from which the replay's own doing shows in the figures.
constexpr double large_added_share = 0.03;

Json describe_thread(std::uint32_t number, const guest::Thread& thread, Clock clock) {
  const guest::ThreadStats& stats = thread.stats();
  Json json = {{"id", number},
               {"core", index(thread.core().tile())},
               {"start_ns", clock.to_ns(stats.start)},
               {"total_ns", clock.to_ns(stats.end) - clock.to_ns(stats.start)}};
  // Rounding the running sum, not each part, keeps the parts adding up at any clock rate.
  Cycles so_far = stats.start;
  for (std::size_t account = 0; account < time_accounts.size(); ++account) {
    const Cycles before = std::exchange(so_far, so_far + stats.accounts[account]);
    json[time_accounts[account].key] = clock.to_ns(so_far) - clock.to_ns(before);
  }
  ensure(so_far == stats.end, "a thread's accounts do not add up to its life");
  // A waiter that trades places inherits the shares of a request that may be older than its wait.
  const Cycles sync = stats.accounts[index(guest::Account::Sync)];
  json["sync_mesh_ns"] = clock.to_ns(std::min(stats.sync_mesh_cycles, sync));
  json["sync_unit_ns"] = clock.to_ns(std::min(stats.sync_unit_cycles, sync));
  json["sync_on_core_ns"] = clock.to_ns(sync - stats.sync_asleep_cycles);
  return json;
}

/// "bodytrack-64" for "data/bodytrack-64.trace.zst".
std::string application_name(std::filesystem::path path) {
  for (const char* extension : {".zst", ".gz", ".trace"}) {
    if (path.extension() == extension) path.replace_extension();
  }
  return path.filename().string();
}

struct ObjectRef {
  std::uint32_t application;
  const guest::SyncObject* object;
};

std::vector<ObjectRef> all_objects(const guest::Guest& guest) {
  std::vector<ObjectRef> objects;
  for (const guest::Process& process : guest.processes()) {
    for (const guest::SyncObject& object : process.objects())
      objects.push_back({process.number(), &object});
  }
  return objects;
}

std::uint64_t sum_over_replays(const FinishedRun& run, std::uint64_t guest::ReplayStats::* count) {
  std::uint64_t sum = 0;
  for (const guest::WorkloadReport& report : run.reports) sum += report.replay.*count;
  return sum;
}

Json describe_object(const ObjectRef& ref, Clock clock) {
  const guest::SyncObject& object = *ref.object;
  const guest::ObjectStats& stats = object.stats;
  const auto [backend, home_tile, in_sync_unit, fallback] = object.primitive->home();
  Json json;
  json["name"] = object.name;
  json["application"] = ref.application;
  json["kind"] = kind_name(object.kind);
  json["backend"] = backend;
  json["home_tile"] = home_tile ? Json(index(*home_tile)) : Json();
  json["fallback"] = fallback == Fallback::None ? Json() : Json(fallback_keys[index(fallback)]);
  json["uses"] = stats.uses;
  json["contended_uses"] = stats.contended_uses;
  json["wait_ns"] = clock.to_ns(stats.wait_cycles);
  json["hold_ns"] = clock.to_ns(stats.hold_cycles);
  json["release_ns"] = clock.to_ns(stats.release_cycles);
  json["section_misses"] = stats.section_misses;
  json["longest_queue"] = stats.longest_queue;
  return json;
}

}  // namespace

Json describe_applications(const FinishedRun& run) {
  const Clock clock = run.config.clock;
  Json applications = Json::array();
  for (const guest::Process& application : run.guest.processes()) {
    Json threads = Json::array();
    Cycles end = 0;
    for (const guest::Process::Member& member : application.members()) {
      const guest::Thread& thread = application.thread_of(member);
      threads.push_back(describe_thread(member.number, thread, clock));
      end = std::max(end, thread.stats().end);
    }
    const guest::WorkloadReport& report = run.reports[application.number()];
    applications.push_back({{"name", application_name(application.workload().source())},
                            {"trace_hash", report.content_hash},
                            {"has_accesses", report.has_accesses},
                            {"total_ns", clock.to_ns(end)}});
    Json& json = applications.back();
    const Cycles alone = run.alone.empty() ? 0 : run.alone[application.number()];
    json["alone_ns"] = run.alone.empty() ? Json() : Json(clock.to_ns(alone));
    json["slowdown"] = alone == 0 ? Json() : Json(share(end, alone));
    json["histograms"] = application.histograms() == nullptr
                             ? Json()
                             : describe_histograms(*application.histograms(), clock);
    json["threads"] = std::move(threads);
  }
  return applications;
}

Json describe_operations(const guest::CallStats& stats, Clock clock) {
  Json operations;
  for (std::size_t op = 0; op < traces::op_count; ++op) {
    if (!is_executed(static_cast<traces::Op>(op))) continue;
    operations[std::string(keyword(static_cast<traces::Op>(op)))] =
        describe_latencies(stats.operations[op], clock);
  }
  operations["lock"]["free"] = describe_latencies(stats.free_locks, clock);
  operations["lock"]["queued"] = describe_latencies(stats.queued_locks, clock);
  return operations;
}

Json describe_objects(const FinishedRun& run, std::size_t max_objects) {
  std::vector<ObjectRef> objects = all_objects(run.guest);
  if (objects.size() > max_objects) {
    std::ranges::stable_sort(objects, std::greater(),
                             [](const ObjectRef& ref) { return ref.object->stats.wait_cycles; });
    objects.resize(max_objects);
  }
  Json json = Json::array();
  for (const ObjectRef& object : objects) json.push_back(describe_object(object, run.config.clock));
  return json;
}

Json describe_replay(const FinishedRun& run) {
  return {{"events", run.guest.calls().events_done},
          {"published_at_signal", sum_over_replays(run, &guest::ReplayStats::published_at_signal)},
          {"published_at_unlock", sum_over_replays(run, &guest::ReplayStats::published_at_unlock)},
          {"published_under_added_lock",
           sum_over_replays(run, &guest::ReplayStats::published_under_added_lock)},
          {"waits_skipped", sum_over_replays(run, &guest::ReplayStats::waits_skipped)},
          {"signals_passed_on", sum_over_replays(run, &guest::ReplayStats::signals_passed_on)},
          {"guard_stalls", sum_over_replays(run, &guest::ReplayStats::guard_stalls)},
          {"permit_stalls", sum_over_replays(run, &guest::ReplayStats::permit_stalls)},
          {"places_traded", sum_over_replays(run, &guest::ReplayStats::places_traded)},
          {"added_calls", sum_over_replays(run, &guest::ReplayStats::added_calls)}};
}

void warn_about_replay(const FinishedRun& run, Json& warnings) {
  for (const guest::Process& process : run.guest.processes()) {
    for (const std::string& warning : run.reports[process.number()].warnings)
      warnings.push_back(
          fmt::format("{}: {}", application_name(process.workload().source()), warning));
  }
  const guest::CallStats& stats = run.guest.calls();
  std::uint64_t calls = 0;
  for (std::size_t op = 0; op < traces::op_count; ++op) {
    if (is_call(keyword(static_cast<traces::Op>(op)))) calls += stats.operations[op].count();
  }
  if (share(sum_over_replays(run, &guest::ReplayStats::added_calls), calls) >= large_added_share) {
    warnings.push_back(fmt::format(
        "the replay added {:.1f}% to the program's calls to keep the recorded order, so the time "
        "of synchronization comes out too long",
        100 * share(sum_over_replays(run, &guest::ReplayStats::added_calls), calls)));
  }
  if (share(sum_over_replays(run, &guest::ReplayStats::permit_stalls), calls) >=
      large_added_share) {
    warnings.push_back(fmt::format(
        "{:.1f}% of the calls were held back to keep the recorded order of a semaphore's permits, "
        "where the program might have taken them in another",
        100 * share(sum_over_replays(run, &guest::ReplayStats::permit_stalls), calls)));
  }
}

Json describe_fallbacks(const FinishedRun& run, Json& warnings) {
  struct Tally {
    std::uint64_t objects = 0, calls = 0;
  };
  Tally wanted, fallen;
  std::array<Tally, fallback_keys.size()> by_cause{};
  for (const ObjectRef& object : all_objects(run.guest)) {
    const guest::ObjectHome home = object.object->primitive->home();
    const auto count = [&](Tally& tally) {
      ++tally.objects;
      tally.calls += object.object->stats.uses;
    };
    if (home.fallback != Fallback::None) count(fallen);
    if (home.fallback != Fallback::None || home.in_sync_unit) count(wanted);
    count(by_cause[index(home.fallback)]);
  }

  Json json = {{"objects", fallen.objects},
               {"calls", fallen.calls},
               {"objects_meant_for_hardware", wanted.objects},
               {"call_share", share(fallen.calls, wanted.calls)}};
  const bool large = share(fallen.calls, wanted.calls) >= large_fallback_share;
  for (std::size_t cause = 1; cause < by_cause.size(); ++cause) {
    const auto [objects, calls] = by_cause[cause];
    json["objects_by_cause"][std::string(fallback_keys[cause])] = objects;
    const bool major = large && calls * fallback_keys.size() >= fallen.calls;
    const bool too_wide = cause == index(Fallback::NoQueueEntries) && objects > 0;
    if (!major && !too_wide) continue;
    warnings.push_back(fmt::format("{} object(s) with {:.1f}% of the calls ran in software: {}",
                                   objects, 100 * share(calls, wanted.calls),
                                   explain(static_cast<Fallback>(cause))));
  }
  return json;
}

}  // namespace subutai::platform
