// Context switches, migrations and the effect of priorities.

#include "platform/results/sections.hpp"

#include <fmt/format.h>
#include <set>

namespace subutai::platform {

Json describe_scheduler(const FinishedRun& run) {
  const Clock clock = run.config.clock;
  const guest::SchedulerStats& stats = run.guest.scheduler_stats();
  const sync_unit::ExtensionStats units = run.hardware.total(&TileStats::unit).extensions;
  Json json = describe_counters<guest::SchedulerCounters>(stats, clock);
  json["csa"] = describe_counters(stats.csa, clock);
  json["barrier_aware"] = describe_counters(stats.barrier_aware, clock);
  json["barrier_aware"]["hints"] = units.straggler_hints.value();
  json["grants_out_of_order"] = units.grants_out_of_order.value();
  return json;
}

void warn_of_unequal_kernels(const Config& config, Json& warnings) {
  const guest::LibraryParams& library = config.guest.library;
  const guest::BackendTraits traits = guest::backend_named(library.backend).traits;
  if (library.kernel != guest::kernel_by_backend || traits.is_free) return;
  // A back end's library call and system call are its own affair. The rest is the whole kernel's.
  std::set<std::string> with_kernels;
  for (const guest::CostOverride& change : library.cost_overrides) {
    if (change.cost != &guest::Costs::library_call_cycles &&
        change.cost != &guest::Costs::system_call_cycles)
      with_kernels.insert(change.backend);
  }
  if (with_kernels.empty() || with_kernels.contains(traits.is_native ? "futex" : library.backend))
    return;
  warnings.push_back(fmt::format(
      "os.backend_costs has a kernel for {0} but none for {1}, so a speedup of {1} compares "
      "kernels too; set os.kernel={2} to run all back ends on one",
      fmt::join(with_kernels, " and "), library.backend, *with_kernels.begin()));
}

FieldTables document_scheduler() {
  return {{"Scheduler",
           {"scheduler"},
           "They are sums over all cores.",
           fields_around(
               {}, counters_of<guest::SchedulerCounters>,
               {{"grants_out_of_order", "grants",
                 "Mutexes that a unit gave to a later waiter, under `sync_unit.queue_optimizer`"},
                {"barrier_aware.hints", "packets",
                 "Told a core that a barrier awaits it, under `sync_unit.straggler_threshold`"}})},
          {"Priorities",
           {"scheduler.csa", "scheduler.barrier_aware"},
           "They count how often a priority changed what round robin would have done. The "
           "critical-section-aware scheduler, `csa`, favours threads that hold a mutex. "
           "Barrier-aware scheduling favours threads that a barrier is waiting for.",
           fields_of<guest::PriorityStats>()}};
}

}  // namespace subutai::platform
