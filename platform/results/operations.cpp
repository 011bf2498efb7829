// How long each kind of call took.

#include "platform/results/sections.hpp"
#include "traces/trace.hpp"

namespace subutai::platform {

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

FieldTables document_operations() {
  std::vector<std::string> places;
  for (std::size_t number = 0; number < traces::op_count; ++number) {
    const auto op = static_cast<traces::Op>(number);
    if (is_executed(op)) places.push_back("operations." + std::string(keyword(op)));
  }
  places.insert(places.end(),
                {"operations.lock.free", "operations.lock.queued", "noc.latency",
                 "noc.sync.latency", "noc.coherence.latency", "noc.kernel.latency",
                 "noc.background.latency", "applications[].histograms.critical_sections",
                 "applications[].histograms.mutex_queue", "applications[].histograms.ready_queue"});
  return {{"Distributions",
           std::move(places),
           "`operations` has a distribution for each kind of trace event, with its duration as the "
           "caller saw it. Waits that the replay skipped are counted. Guard stalls and the calls "
           "that the replay adds are not. `operations.lock.queued` holds the locks during which "
           "another thread owned the mutex, and `operations.lock.free` holds the others.",
           {{"count", "samples", "The number of samples"},
            {"mean_ns", "ns", "Their mean"},
            {"p50_ns", "ns", "Their median"},
            {"p99_ns", "ns", "Their 99th percentile"},
            {"max_ns", "ns", "The largest of them"}},
           "The two percentiles can be too high, by less than 1%. The other fields are exact."}};
}

}  // namespace subutai::platform
