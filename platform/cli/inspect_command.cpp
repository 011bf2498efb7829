#include <fmt/core.h>

#include "platform/cli/common.hpp"
#include "platform/results/text_table.hpp"
#include "sim/types.hpp"
#include "traces/idioms.hpp"
#include "traces/reader.hpp"
#include "traces/summary.hpp"

namespace subutai::platform {
namespace {

std::string nonzero_counts(const std::string& title, const Json& counts) {
  TextTable table({title, "count"});
  for (const auto& [name, count] : counts.items()) {
    if (count > 0) table.add({name, format_count(count)});
  }
  return table.render();
}

int inspect_trace(const Arguments& arguments) {
  Report report(arguments);
  const traces::Trace trace = traces::read_trace(arguments.operands.front());
  const traces::TraceSummary summary = traces::summarize(trace);
  Json json = {{"trace_hash", traces::content_hash(trace)},
               {"threads", summary.threads},
               {"compute_cycles", summary.compute_cycles},
               {"has_accesses", summary.has_accesses}};
  for (std::size_t op = 0; op < traces::op_count; ++op) {
    if (!is_executed(static_cast<traces::Op>(op))) continue;
    json["events"][std::string(keyword(static_cast<traces::Op>(op)))] = summary.events[op];
  }
  for (std::size_t kind = 0; kind < summary.objects.size(); ++kind) {
    json["objects"][std::string(kind_name(static_cast<traces::ObjectKind>(kind)))] =
        summary.objects[kind];
  }
  json["warnings"] = traces::warnings_about(trace);
  report.deliver(
      json, fmt::format(
                "{} is valid: {} thread(s), {} cycles of compute\n\n{}{}Content hash {}\n",
                trace.source, format_count(summary.threads), format_count(summary.compute_cycles),
                nonzero_counts("Event", json["events"]), nonzero_counts("Object", json["objects"]),
                json["trace_hash"].get<std::string>()));
  return 0;
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .usage = "[--json FILE] TRACE",
          .summary = "Check a trace and count its threads, events and objects",
          .options = {json_option()},
          .min_operands = 1,
          .max_operands = 1,
          .run = inspect_trace};
}

}  // namespace subutai::platform
