#include "platform/advice/search.hpp"

#include <set>

#include "platform/advice/thresholds.hpp"
#include "platform/child_processes.hpp"
#include "platform/results/sections.hpp"
#include "platform/results/summary.hpp"
#include "platform/simulation.hpp"
#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

constexpr std::size_t objects_tried = 4;
constexpr double least_share_tried = 0.001;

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
  std::vector<Candidate> candidates = {on_backend(base, "subutai"), on_backend(base, "subutai")};
  candidates.back().name += ", placed on contention";
  candidates.back().config.guest.library.placement.policy = guest::PlacementPolicy::OnContention;
  candidates.push_back(on_backend(base, "mcs"));
  if (base.mesh.tile_count() > 1) candidates.push_back(on_backend(base, "rcl"));
  for (const char* backend : {"futex", "mcs"}) {
    Candidate& spinning = candidates.emplace_back(on_backend(base, backend));
    spinning.name += ", with spinning barriers";
    spinning.config.guest.library.locks.barrier = guest::BarrierKind::Dissemination;
    spinning.config.guest.library.locks.yield_while_spinning = true;
  }
  if (!base.guest.library.overrides.empty() || !base.guest.library.locks.servers.empty() ||
      (base.guest.library.backend != "futex" &&
       std::ranges::count(candidates, base.guest.library.backend, &Candidate::name) == 0)) {
    candidates.push_back({"as configured", base});
  }
  return candidates;
}

/// `best` with another home for one object.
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
  if (present != "subutai") add("subutai");
  if (present == "subutai" || (object["kind"] == "mutex" && present != "futex")) add("futex");
  if (object["kind"] != "mutex") return candidates;
  if (present != "mcs") add("mcs");
  add("cc-synch");

  // The first server, and one that no lock has yet.
  const std::size_t last_core = best.config.mesh.tile_count() - 1;
  const std::size_t own_core =
      last_core - best.config.guest.library.locks.servers.size() - (present == "rcl" ? 1 : 0);
  for (const std::size_t core : std::set{last_core, own_core}) {
    if (core == 0 || core > last_core || (core == last_core && present == "rcl")) continue;
    Candidate& served = add("rcl");
    served.name += fmt::format(" at core {}", core);
    served.config.guest.library.locks.servers[name] = static_cast<TileId>(core);
  }
  return candidates;
}

/// Stopping at `limit_ns` keeps a convoy from wasting host time.
Json try_within(Config config, std::span<const traces::Trace> traces, std::uint64_t limit_ns) {
  config.limit_ms = static_cast<double>(limit_ns + 1000) / 1e6;
  config.report = {};
  try {
    const Json results = simulate(config, traces, {.max_objects = 0});
    return {
        {"total_ns", results["total_ns"]}, {"error", nullptr}, {"warnings", results["warnings"]}};
  } catch (const TimeLimitReached&) {
    return {{"total_ns", nullptr}, {"error", nullptr}};
  } catch (const Error& error) {
    const std::string_view message = error.what();
    return {{"total_ns", nullptr}, {"error", message.substr(0, message.find(":\n"))}};
  }
}

void try_all(const std::vector<Candidate>& candidates, std::span<const traces::Trace> traces,
             Advice& advice) {
  std::vector<Job> jobs;
  jobs.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    jobs.push_back({candidate.name, [&](const auto& /*progress*/) {
                      return try_within(candidate.config, traces, advice.best_ns);
                    }});
  }
  const std::vector<Json> outcomes = run_in_child_processes(jobs);
  for (std::size_t trial = 0; trial < outcomes.size(); ++trial) {
    advice.trials.push_back({{"name", candidates[trial].name}});
    advice.trials.back().update(outcomes[trial]);
    const Json& total_ns = outcomes[trial]["total_ns"];
    if (total_ns.is_null() || total_ns >= advice.best_ns) continue;
    advice.best_name = candidates[trial].name;
    advice.best_ns = total_ns;
    advice.best = candidates[trial].config;
    advice.warnings = outcomes[trial]["warnings"];
  }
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

}  // namespace

Advice search_for_best(const Config& base, std::span<const traces::Trace> traces) {
  const Config futex = on_backend(base, "futex").config;
  const Json profile =
      run_in_child_processes(
          {{"futex", [&](const auto& /*progress*/) { return simulate(futex, traces); }}})
          .front();
  const std::uint64_t futex_ns = profile["total_ns"];
  Advice advice{Json::array(), Json::array(), futex_ns,           "futex",
                futex_ns,      futex,         profile["warnings"]};
  advice.trials.push_back({{"name", "futex"},
                           {"total_ns", futex_ns},
                           {"error", nullptr},
                           {"warnings", advice.warnings}});
  try_all(whole_chip_candidates(base), traces, advice);

  const std::vector<Json> objects = profile_objects(profile);
  for (std::size_t rank = 0; rank < objects.size(); ++rank) {
    if (objects[rank]["kind"] == "mutex") advice.locks.push_back(objects[rank]);
    if (rank < objects_tried && objects[rank]["share"] >= least_share_tried) {
      try_all(object_candidates({advice.best_name, advice.best}, objects[rank]), traces, advice);
    }
  }
  return advice;
}

}  // namespace subutai::platform
