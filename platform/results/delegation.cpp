// Locks that run critical sections on another thread.

#include <fmt/core.h>
#include <algorithm>

#include "platform/results/sections.hpp"

namespace subutai::platform {
namespace {

/// The share of the run in skipped passes from which it warns.
constexpr double long_skip_share = 0.01;

}  // namespace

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
  Json servers = Json::array();
  for (const auto& [core, stats] : run.guest.server_stats()) {
    const std::uint64_t mailboxes_read = stats.active_passes * stats.clients;
    Json json =
        describe_counters<guest::ServerCounters>(stats, run.config.clock, {{"core", index(core)}});
    json["use_rate"] = share(stats.sections, mailboxes_read);
    json["false_serialization_rate"] =
        share(stats.locks_in_passes - stats.active_passes, mailboxes_read);
    json["shared_pass_share"] = share(stats.passes_with_several_locks, stats.active_passes);
    servers.push_back(std::move(json));
  }
  return servers;
}

void warn_of_skipped_passes(const FinishedRun& run, Json& warnings) {
  for (const auto& [core, stats] : run.guest.server_stats()) {
    const Cycles skipped = stats.skipped_cycles + run.end - std::min(run.end, stats.skipping_since);
    if (share(skipped, run.end) < long_skip_share) continue;
    warnings.push_back(fmt::format(
        "the {} mailboxes of the rcl server on core {} do not stay in its L1 cache, and the misses "
        "and packets of its idle passes, {:.1f}% of the run, are left out: raise "
        "cache.l1d.size_kib",
        stats.clients.value(), index(core), 100 * share(skipped, run.end)));
  }
}

FieldTables document_delegation() {
  return {{"Undelegated mutexes",
           {"undelegated[]"},
           "A [delegating](../model/software.md#delegation) back end runs a critical section on "
           "another thread. The mutexes whose "
           "sections it cannot run that way use a futex, and are listed here.",
           {{"name", "", "The mutex's name in the trace"},
            {"application", "", "The application's position"},
            {"reason", "", "What prevents delegation"}}},
          {"Lock servers",
           {"rcl.servers[]"},
           "Under `rcl`, a server passes over one mailbox for each client, again and again. The "
           "three ratios count only the passes that ran a section.",
           fields_around(
               {{"core", "", "The server's core"}}, counters_of<guest::ServerCounters>,
               {{"use_rate", "", "Sections per pass, over `clients`"},
                {"false_serialization_rate", "",
                 "Distinct locks per pass beyond the first, over `clients`"},
                {"shared_pass_share", "", "The share of passes that served more than one lock"}})}};
}

}  // namespace subutai::platform
