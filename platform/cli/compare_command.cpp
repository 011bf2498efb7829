#include <boost/algorithm/string.hpp>

#include "platform/child_processes.hpp"
#include "platform/cli/common.hpp"
#include "platform/cli/progress_bar.hpp"
#include "platform/config/loader.hpp"
#include "platform/config/value_type.hpp"
#include "platform/results/comparison.hpp"
#include "platform/results/formats.hpp"
#include "platform/simulation.hpp"
#include "sw_stack/backends/table.hpp"

namespace subutai::platform {
namespace {

/// One run to make: a name, and the files and assignments that configure it.
struct PlannedRun {
  std::string name;
  std::vector<std::string> files;
  std::vector<std::string> assignments;
};

std::vector<PlannedRun> with_variants(const PlannedRun& base,
                                      const std::vector<std::string>& variants) {
  std::vector<PlannedRun> planned;
  for (const std::string& variant : variants) {
    const std::size_t equals = variant.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError("--variant {}: expected NAME=FILE, as in thesis=configs/thesis.json",
                       variant);
    }
    PlannedRun& run = planned.emplace_back(base);
    run.name = variant.substr(0, equals);
    run.files.push_back(variant.substr(equals + 1));
  }
  return planned;
}

std::vector<PlannedRun> with_backends(const std::vector<PlannedRun>& variants,
                                      const std::string& list) {
  std::vector<std::string> backends;
  boost::split(backends, list, boost::is_any_of(","));
  std::vector<PlannedRun> planned;
  for (const PlannedRun& variant : variants) {
    for (std::string backend : backends) {
      boost::trim(backend);
      ValueType::choice(guest::backend_names()).check(backend, "--backends");
      PlannedRun& run = planned.emplace_back(variant);
      run.name = variant.name.empty() ? backend : fmt::format("{}/{}", variant.name, backend);
      run.assignments.push_back("sync.backend=" + backend);
    }
  }
  return planned;
}

std::vector<PlannedRun> plan_runs(const Arguments& arguments, bool has_saved_results) {
  PlannedRun base{"", arguments.all("config"), arguments.all("set")};
  std::vector<PlannedRun> planned = with_variants(base, arguments.all("variant"));
  if (arguments.has("backends")) {
    return with_backends(planned.empty() ? std::vector{base} : planned,
                         arguments.required("backends"));
  }
  if (planned.empty() && !has_saved_results) return with_backends({base}, "futex,subutai,ideal");
  base.name = "base";
  if (planned.size() < (has_saved_results ? 1 : 2)) planned.insert(planned.begin(), base);
  return planned;
}

Json& add_run(Json& runs, const std::string& name) {
  if (runs.contains(name)) throw InputError("compare: two runs are called '{}'", name);
  return runs[name];
}

void simulate_all(const std::vector<PlannedRun>& planned, const std::vector<std::string>& paths,
                  Json& runs) {
  std::vector<traces::Trace> traces;
  std::vector<Job> jobs;
  for (const auto& [name, files, assignments] : planned) {
    add_run(runs, name);
    jobs.push_back(
        {name, [&traces, config = load_config(files, assignments)](const auto& progress) {
           return simulate(config, traces, {}, progress);
         }});
  }
  traces = read_traces(paths);
  ProgressBar bar;
  std::vector<Json> results = run_in_child_processes(jobs, bar.updater());
  for (std::size_t job = 0; job < jobs.size(); ++job)
    runs[jobs[job].name] = std::move(results[job]);
}

int compare_runs(const Arguments& arguments) {
  Report report(arguments);
  Json runs = Json::object();
  std::vector<std::string> trace_paths;
  for (const std::string& path : arguments.operands) {
    if (boost::iends_with(path, ".json")) {
      check_results(add_run(runs, path.substr(0, path.size() - 5)) = read_json(path), path);
    } else {
      trace_paths.push_back(path);
    }
  }
  if (!trace_paths.empty()) {
    simulate_all(plan_runs(arguments, !runs.empty()), trace_paths, runs);
  } else if (arguments.options.size() > (arguments.has("json") ? 1 : 0)) {
    throw InputError(
        "compare: saved results cannot be configured; give a trace to run, or only --json");
  }
  try {
    const Json comparison = make_comparison(std::move(runs));
    report.deliver(comparison, summarize_comparison(comparison));
  } catch (const Json::exception& error) {
    throw InputError("compare: saved results are damaged: {}", error.what());
  }
  return 0;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .usage = "[OPTION]... [TRACE]... [RESULTS.json]...",
      .summary = "Set back ends, configurations or saved results side by side",
      .options = with_common_options(
          {{"backends", "A,B,...",
            "One run for each; futex,subutai,ideal if nothing else is to be compared"},
           {"variant", "NAME=FILE", "One run with this file read after the --config files", true}}),
      .min_operands = 1,
      .max_operands = Command::many,
      .run = compare_runs};
}

}  // namespace subutai::platform
