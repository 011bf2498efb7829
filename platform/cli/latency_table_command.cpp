#include <fmt/core.h>

#include "platform/cli/common.hpp"
#include "platform/config/loader.hpp"
#include "platform/results/text_table.hpp"
#include "sync_unit/latency_table.hpp"

namespace subutai::platform {
namespace {

int print_latency_table(const Arguments& arguments) {
  const Config config = config_from(arguments);
  Report report(arguments);
  const Clock clock = config.clock;
  Json json = {{"format", "subutai-latency-table 1"}, {"config", to_json(config)}};
  TextTable table({"Request", "state", "accesses", "steps", "busy ns", "reply ns"}, 2);
  for (const auto& scenario :
       sync_unit::measure_latencies(config.unit.spm_cycles, config.unit.variant)) {
    Json replies = Json::array();
    for (const Cycles cycles : scenario.reply_cycles) replies.push_back(clock.to_ns(cycles));
    json["scenarios"][std::string(scenario.name)] = {{"busy_ns", clock.to_ns(scenario.busy_cycles)},
                                                     {"busy_cycles", scenario.busy_cycles},
                                                     {"accesses", scenario.accesses},
                                                     {"steps", scenario.steps},
                                                     {"replies_ns", replies}};
    std::string reply = replies.empty() ? "-" : replies.front().dump();
    if (replies.size() > 1) reply += " to " + replies.back().dump();
    table.add({std::string(scenario.name), std::string(scenario.state),
               format_count(scenario.accesses), format_count(scenario.steps),
               format_count(clock.to_ns(scenario.busy_cycles)), reply});
  }
  report.deliver(json,
                 table.render() +
                     fmt::format("Busy cycles = 4 to enter + accesses x {} + steps + 1 to leave\n",
                                 config.unit.spm_cycles));
  return 0;
}

}  // namespace

Command latency_table_command() {
  return {.name = "latency-table",
          .usage = "[OPTION]...",
          .summary = "Measure the sync unit by sending it requests",
          .options = with_common_options(),
          .run = print_latency_table};
}

}  // namespace subutai::platform
