#include "platform/advice/thresholds.hpp"

#include <fmt/core.h>

#include "platform/child_processes.hpp"
#include "platform/results/sections.hpp"
#include "platform/results/summary.hpp"
#include "platform/simulation.hpp"
#include "traces/reader.hpp"

namespace subutai::platform {
namespace {

/// The first is the baseline of the lower threshold, and the last the winner above the upper one.
constexpr std::array probed_backends = {"futex", "mcs", "cc-synch", "rcl"};

/// Keeps the chip and its costs. It drops the settings that name threads and objects of the user's
/// trace, since the probe has none of them.
Config probe_config(Config config, const char* backend) {
  guest::GuestParams& guest = config.guest;
  guest.library.backend = backend;
  guest.library.overrides = {};
  guest.workload.thread_cores = {};
  guest.library.placement.home_tiles = {};
  guest.library.locks.servers = {};
  config.replay = {.seed = config.seed, .compute_jitter = 1, .critical_section_lines = 1};
  config.program = {};
  config.report = {};
  config.limit_ms = {};
  return config;
}

Json probe(const Config& config, std::uint64_t delay) {
  const std::uint32_t clients = config.mesh.tile_count() - 1;
  const std::string text =
      fmt::format("subutai-trace 1\nthread 1-{}\nrepeat {}\ncompute {}\nlock m\nunlock m\nend\n",
                  clients, std::max(4U, 1000 / clients), delay);
  const Json results = simulate(config, std::array{traces::parse_trace(text, "probe")});
  const Json& mutex = results["objects"][0];
  return {{"ns", rounded(section_ns(mutex) / mutex["uses"].get<double>())},
          {"share", rounded(section_ns(mutex) / sum_over_threads(results, "total_ns"))}};
}

}  // namespace

double section_ns(const Json& object) {
  return object["wait_ns"].get<double>() + object["hold_ns"].get<double>() +
         object["release_ns"].get<double>();
}

Json derive_thresholds(const Config& chip) {
  Json thresholds = {{"lower", nullptr}, {"upper", nullptr}, {"points", Json::array()}};
  if (chip.mesh.tile_count() < 3) return thresholds;

  std::vector<std::uint64_t> delays;
  std::vector<Job> jobs;
  for (std::uint64_t delay = 2'000'000; delay >= 100; delay /= 2) {
    delays.push_back(delay);
    for (const char* backend : probed_backends) {
      jobs.push_back({"probe", [&chip, backend, delay](const auto& /*progress*/) {
                        return probe(probe_config(chip, backend), delay);
                      }});
    }
  }
  const std::vector<Json> runs = run_in_child_processes(jobs);

  for (std::size_t point = 0; point < delays.size(); ++point) {
    const auto row =
        std::span(runs).subspan(point * probed_backends.size(), probed_backends.size());
    const auto ns = [](const Json& run) { return run["ns"].get<double>(); };
    Json here = {{"delay_cycles", delays[point]}, {"share", row.front()["share"]}};
    if (thresholds["lower"].is_null() && ns(row.front()) >= 2 * ns(runs.front()))
      thresholds["lower"] = here;
    if (&*std::ranges::min_element(row, {}, ns) != &row.back()) {
      thresholds["upper"] = nullptr;
    } else if (thresholds["upper"].is_null()) {
      thresholds["upper"] = here;
    }
    for (std::size_t backend = 0; backend < row.size(); ++backend)
      here[fmt::format("{}_ns", probed_backends[backend])] = row[backend]["ns"];
    thresholds["points"].push_back(here);
  }
  return thresholds;
}

}  // namespace subutai::platform
