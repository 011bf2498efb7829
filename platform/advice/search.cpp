#include "platform/advice/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "platform/advice/thresholds.hpp"
#include "platform/child_processes.hpp"
#include "platform/results/program_summary.hpp"
#include "platform/results/sections.hpp"
#include "platform/results/summary.hpp"
#include "platform/simulation.hpp"
#include "sim/errors.hpp"
#include "sw_stack/backends/table.hpp"

namespace subutai::platform {
namespace {

constexpr std::size_t objects_tried = 4;
constexpr double least_share_tried = 0.001;

// The software back ends that are worth a trial: the baseline, and one lock of each family.
constexpr const char* baseline_backend = "futex";
constexpr const char* queue_lock_backend = "mcs";
constexpr const char* combining_backend = "cc-synch";

/// The first back end in the table that has this trait.
std::string backend_that(bool guest::BackendTraits::* trait) {
  const auto table = guest::backend_table();
  const auto row = std::ranges::find_if(table, [&](const auto& one) { return one.traits.*trait; });
  ensure(row != table.end(), "some back end has each trait");
  return std::string(row->name);
}

struct Candidate {
  std::string name;
  Config config;
};

Candidate on_backend(Config config, const std::string& backend) {
  config.guest.library.backend = backend;
  config.guest.library.overrides = {};
  config.guest.library.locks.servers = {};
  config.resolve();  // Which settings must fit together depends on the back end.
  return {backend, std::move(config)};
}

std::vector<Candidate> whole_chip_candidates(const Config& base) {
  std::vector<Candidate> candidates(
      2, on_backend(base, backend_that(&guest::BackendTraits::uses_sync_units)));
  candidates.back().name += ", placed on contention";
  candidates.back().config.guest.library.placement.policy = guest::PlacementPolicy::OnContention;
  candidates.push_back(on_backend(base, queue_lock_backend));
  if (base.mesh.tile_count() > 1)
    candidates.push_back(on_backend(base, backend_that(&guest::BackendTraits::has_servers)));
  for (const char* backend : {baseline_backend, queue_lock_backend}) {
    Candidate& spinning = candidates.emplace_back(on_backend(base, backend));
    spinning.name += ", with spinning barriers";
    spinning.config.guest.library.locks.barrier = guest::BarrierKind::Dissemination;
    spinning.config.guest.library.locks.yield_while_spinning = true;
  }
  const guest::LibraryParams& configured = base.guest.library;
  const bool is_tried = configured.backend == baseline_backend ||
                        guest::backend_named(configured.backend).traits.is_native ||
                        std::ranges::count(candidates, configured.backend, &Candidate::name) > 0;
  if (!is_tried || !configured.overrides.empty() || !configured.locks.servers.empty())
    candidates.push_back({"as configured", base});
  return candidates;
}

/// Variants of `best` that each put one object on another back end.
std::vector<Candidate> object_candidates(const Candidate& best, const Json& object) {
  const std::string name = object["name"];
  std::vector<Candidate> candidates;
  const auto add = [&](const std::string& backend) -> Candidate& {
    Candidate& candidate = candidates.emplace_back(best);
    candidate.name += fmt::format("; {} on {}", name, backend);
    candidate.config.guest.library.overrides[name] = backend;
    return candidate;
  };
  const std::string& present = best.config.guest.library.backend;
  const guest::BackendTraits& traits = guest::backend_named(present).traits;
  const auto add_unless_present = [&](const std::string& backend) {
    if (backend != present) add(backend);
  };
  const bool is_mutex = object["kind"] == "mutex";
  add_unless_present(backend_that(&guest::BackendTraits::uses_sync_units));
  // The software back ends share one barrier, so moving a barrier among them changes nothing.
  if (is_mutex || traits.uses_sync_units) add_unless_present(baseline_backend);
  if (!is_mutex) return candidates;
  add_unless_present(queue_lock_backend);
  add(combining_backend);

  // Two servers are tried: the default one on the last core, and one for this lock alone.
  const std::size_t last_core = best.config.mesh.tile_count() - 1;
  const std::size_t own_core =
      last_core - best.config.guest.library.locks.servers.size() - (traits.has_servers ? 1 : 0);
  for (const std::size_t core : std::set{last_core, own_core}) {
    if (core == 0 || core > last_core || (core == last_core && traits.has_servers)) continue;
    Candidate& served = add(backend_that(&guest::BackendTraits::has_servers));
    served.name += fmt::format(" at core {}", core);
    served.config.guest.library.locks.servers[name] = static_cast<TileId>(core);
  }
  return candidates;
}

bool refuses_programs(const Candidate& candidate) {
  const guest::LibraryParams& library = candidate.config.guest.library;
  const auto refuses = [](const std::string& backend) {
    return !guest::backend_named(backend).traits.takes_programs();
  };
  return refuses(library.backend) || std::ranges::any_of(library.overrides, [&](const auto& entry) {
           return refuses(entry.second);
         });
}

/// When to stop a trial, because it can no longer win and a collapsed lock can take very long to
/// simulate. The time outside the region does not count, so a trial may be far slower there.
std::uint64_t hopeless_ns(const Advice& advice) {
  constexpr std::uint64_t slowdown_outside_region = 4;
  const std::uint64_t outside_ns =
      advice.baseline["total_ns"].get<std::uint64_t>() - advice.futex_ns;
  return advice.best_ns + slowdown_outside_region * outside_ns + 1000;
}

Json outcome_of(const Json& results) {
  return {{"total_ns", results["total_ns"]},
          {"region_ns", results["region_ns"]},
          {"error", nullptr},
          {"warnings", results["warnings"]}};
}

bool same_exit_statuses(const Json& results, const Json& baseline) {
  const auto status = [](const Json& application) { return application["exit_status"]; };
  return std::ranges::equal(results["applications"], baseline["applications"], {}, status, status);
}

Json run_trial(Config config, std::span<const Application> applications, const Advice& advice) {
  config.limit_ms = static_cast<double>(hopeless_ns(advice)) / 1e6;
  config.report = {};
  Json outcome = {{"total_ns", nullptr}, {"region_ns", nullptr}, {"error", nullptr}};
  try {
    const Json results =
        simulate(config, applications, {.max_objects = 0, .visibility = Visibility::Unseen});
    const std::string difference = difference_in_outcome(results, advice.baseline);
    if (same_exit_statuses(results, advice.baseline)) {
      outcome = outcome_of(results);
    } else {
      outcome["error"] = difference;
      outcome["error_code"] = error_code_name(ErrorCode::Failure);
    }
    if (!difference.empty()) outcome["difference"] = difference;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::TimeLimit) return outcome;
    outcome["error"] = error.summary();
    outcome["error_code"] = error_code_name(error.code());
  }
  return outcome;
}

void try_all(std::vector<Candidate> candidates, std::span<const Application> applications,
             Advice& advice) {
  if (has_programs(applications)) std::erase_if(candidates, refuses_programs);
  std::vector<Job> jobs;
  jobs.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    jobs.push_back({candidate.name, [&](const auto& /*progress*/) {
                      return run_trial(candidate.config, applications, advice);
                    }});
  }
  const std::vector<Json> outcomes = run_in_child_processes(jobs);
  for (std::size_t trial = 0; trial < outcomes.size(); ++trial) {
    advice.trials.push_back({{"name", candidates[trial].name}});
    advice.trials.back().update(outcomes[trial]);
    const Json& region_ns = outcomes[trial]["region_ns"];
    if (region_ns.is_null() || region_ns >= advice.best_ns) continue;
    advice.best_name = candidates[trial].name;
    advice.best_ns = region_ns;
    advice.best_total_ns = outcomes[trial]["total_ns"];
    advice.best = candidates[trial].config;
    advice.warnings = outcomes[trial]["warnings"];
  }
}

void warn_of_differences(const Json& trials, Json& warnings) {
  const auto differs = [](const Json& trial) { return trial.contains("difference"); };
  const auto first = std::ranges::find_if(trials, differs);
  if (first == trials.end()) return;
  warnings.push_back(fmt::format("the outputs differ between {} and {} trial(s): under {}, {}",
                                 baseline_backend, std::ranges::count_if(trials, differs),
                                 first->at("name").get<std::string>(),
                                 first->at("difference").get<std::string>()));
}

/// Mutexes and barriers, by the share of all threads' time that they took.
std::vector<Json> profile_objects(const Json& results) {
  const double thread_ns = std::max(1.0, sum_over_threads(results, "total_ns"));
  std::vector<Json> objects;
  for (const Json& object : results["objects"]) {
    if ((object["kind"] != "mutex" && object["kind"] != "barrier") || object["uses"] == 0) continue;
    objects.push_back({{"name", object["name"]},
                       {"kind", object["kind"]},
                       {"uses", object["uses"]},
                       {"share", section_ns(object) / thread_ns},
                       {"misses_per_section", rounded(object["section_misses"].get<double>() /
                                                      object["uses"].get<double>())}});
  }
  std::ranges::stable_sort(objects, std::greater(),
                           [](const Json& object) { return object["share"].get<double>(); });
  return objects;
}

/// The trials show only this trace on this chip. A waiter that spins without yielding keeps a
/// preempted thread off its core for a whole time slice, so the advice may not carry over.
void warn_of_spinning(const guest::LibraryParams& library, Json& warnings) {
  if (library.locks.yield_while_spinning) return;
  std::set<std::string> backends = {library.backend};
  for (const auto& [object, backend] : library.overrides) backends.insert(backend);
  std::erase_if(backends,
                [](const auto& name) { return !guest::backend_named(name).traits.spins; });
  if (backends.empty()) return;
  warnings.push_back(fmt::format(
      "the advised configuration spins without yielding ({}), which collapses once threads "
      "outnumber cores: keep to one thread for each core, or set locks.yield_while_spinning=true "
      "and measure again",
      fmt::join(backends, ", ")));
}

}  // namespace

Advice search_for_best(const Config& base, std::span<const traces::Trace> traces) {
  return search_for_best(base, std::vector<Application>(traces.begin(), traces.end()));
}

Advice search_for_best(const Config& base, std::span<const Application> applications) {
  const Config futex = on_backend(base, baseline_backend).config;
  const Job first_run{baseline_backend,
                      [&](const auto& /*progress*/) { return simulate(futex, applications); }};
  const Json profile = run_in_child_processes({first_run}).front();
  Advice advice{.locks = Json::array(),
                .trials = Json::array(),
                .futex_ns = profile["region_ns"],
                .best_name = baseline_backend,
                .best_ns = profile["region_ns"],
                .best = futex,
                .warnings = profile["warnings"],
                .best_total_ns = profile["total_ns"],
                .baseline = profile};
  advice.trials.push_back({{"name", baseline_backend}});
  advice.trials.back().update(outcome_of(profile));
  try_all(whole_chip_candidates(base), applications, advice);

  const std::vector<Json> objects = profile_objects(profile);
  for (std::size_t rank = 0; rank < objects.size(); ++rank) {
    if (objects[rank]["kind"] == "mutex") advice.locks.push_back(objects[rank]);
    if (rank < objects_tried && objects[rank]["share"] >= least_share_tried) {
      try_all(object_candidates({advice.best_name, advice.best}, objects[rank]), applications,
              advice);
    }
  }
  // The program's own library comes last, since single objects cannot be moved out of it.
  if (!has_traces(applications))
    try_all({on_backend(base, backend_that(&guest::BackendTraits::is_native))}, applications,
            advice);
  warn_of_differences(advice.trials, advice.warnings);
  warn_of_spinning(advice.best.guest.library, advice.warnings);
  return advice;
}

}  // namespace subutai::platform
