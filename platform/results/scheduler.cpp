// Context switches, migrations and the effect of priorities.

#include "platform/results/sections.hpp"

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
