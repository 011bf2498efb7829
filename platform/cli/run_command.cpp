#include <cmath>

#include "platform/cli/common.hpp"
#include "platform/cli/progress_bar.hpp"
#include "platform/results/summary.hpp"
#include "platform/simulation.hpp"
#include "platform/tracing/timeline.hpp"
#include "platform/tracing/waveform.hpp"
#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

Window window_from(const Arguments& arguments, Clock clock) {
  constexpr std::uint64_t latest_us = 1'000'000'000'000;
  const auto cycle = [&](const char* option, double otherwise) {
    if (arguments.has(option) && !arguments.has("timeline") && !arguments.has("vcd")) {
      throw InputError("--{} needs --timeline or --vcd", option);
    }
    return clock.from_ns(std::llround(1000 * arguments.number(option, otherwise, 0, latest_us)));
  };
  const Window window{cycle("from-us", 0), cycle("to-us", latest_us)};
  if (window.from > window.to) throw InputError("--from-us must not be after --to-us");
  return window;
}

int run_traces(const Arguments& arguments) {
  const Config config = config_from(arguments);
  const Clock clock = config.clock;
  const Window window = window_from(arguments, clock);
  Report report(arguments);
  const auto traces = read_traces(arguments.operands);

  SimulationOptions options;
  if (!report.wants_json()) options.max_objects = summary_objects;
  options.per_tile = report.wants_json();
  std::optional<Timeline> timeline;
  std::optional<Waveform> waveform;
  if (arguments.has("timeline")) {
    options.observer = &timeline.emplace(output_path(arguments, "timeline"), arguments.operands,
                                         config.mesh.tile_count(), clock, window);
  }
  if (arguments.has("vcd")) {
    options.unit_observer =
        &waveform.emplace(output_path(arguments, "vcd"), config.tiles_with_units, clock, window);
  }

  const Json results = simulate(config, traces, options, ProgressBar().updater());
  if (timeline) timeline->commit();
  if (waveform) waveform->commit();
  report.deliver(results, summarize_results(results));
  return 0;
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .usage = "[OPTION]... TRACE...",
      .summary = "Simulate a trace, or several that share the chip, and say where the time went",
      .options =
          with_common_options({{"timeline", "FILE", "Write Chrome trace JSON, for Perfetto"},
                               {"vcd", "FILE", "Write the sync units' states as waveforms"},
                               {"from-us", "T", "Start those two files at this simulated time"},
                               {"to-us", "T", "End them at this simulated time"}}),
      .min_operands = 1,
      .max_operands = Command::many,
      .run = run_traces};
}

}  // namespace subutai::platform
