#include <fmt/core.h>

#include <filesystem>
#include <iostream>

#include "platform/cli/trace_output.hpp"
#include "platform/results/text_table.hpp"
#include "sim/errors.hpp"
#include "traces/fit/phase_model.hpp"
#include "traces/generators/generators.hpp"
#include "traces/reader.hpp"

namespace subutai::platform {
namespace {

std::string describe_model(const traces::PhaseModel& model) {
  TextTable table({"Leader", "phases", "self-contained", "tasks", "routine cycles", "task cycles"});
  const traces::TimeBase base = model.trace.time_base.value_or(traces::TimeBase{});
  for (const traces::Team& team : model.teams) {
    std::uint64_t self_contained = 0, tasks = 0, routine_cycles = 0, task_cycles = 0;
    for (const traces::Phase& phase : team.phases) {
      self_contained += phase.self_contained ? 1 : 0;
      tasks += phase.tasks.size();
      for (const traces::Segment& routine : phase.routines) {
        routine_cycles += routine.cycles + routine.locked_cycles;
      }
      for (const traces::Segment& task : phase.tasks) {
        task_cycles += task.cycles + task.locked_cycles;
      }
    }
    table.add({fmt::format("thread {}", team.members.front()), format_count(team.phases.size()),
               format_count(self_contained), format_count(tasks),
               format_count(base.to_cycles(routine_cycles)),
               format_count(base.to_cycles(task_cycles))});
  }
  return fmt::format(
      "{} fits: {} team(s) of {} threads, and {} other thread(s)\n\n{}"
      "Add --threads N -o FILE to write it for another size.\n",
      model.trace.source, model.teams.size(), model.team_size(), model.independent_threads.size(),
      table.render());
}

int fit_trace(const Arguments& arguments) {
  const std::string& path = arguments.operands.front();
  const traces::Trace recording = traces::read_trace(path);
  const traces::PhaseModel model(recording);
  for (const std::string& warning : recording.warnings) std::cerr << "warning: " << warning << '\n';
  if (arguments.options.empty()) {
    std::cout << describe_model(model);
    return 0;
  }
  if (std::error_code absent;
      std::filesystem::equivalent(path, arguments.required("output"), absent)) {
    throw InputError("fit: --output would replace the recording {}; choose another name", path);
  }
  const std::uint64_t threads =
      arguments.whole("threads", model.threads(), 1, traces::max_generated_threads);
  const double length = arguments.number("length", 1, 0, traces::PhaseModel::max_length);
  const std::uint64_t seed = seed_from(arguments);
  TraceOutput output(arguments);
  output.deliver(
      model.generate(threads, length, seed),
      fmt::format("fit {} --threads {} --length {} --seed {}", path, threads, length, seed));
  return 0;
}

}  // namespace

Command fit_command() {
  return {
      .name = "fit",
      .usage = "TRACE [[OPTION]... -o FILE]",
      .summary = "Model a barrier-phased recording, and write it for another size",
      .options = {{"threads", "N", "One team plus the threads in no team; as recorded by default"},
                  {"length", "F", "Multiplies the number of self-contained phases; 1 by default"},
                  seed_option(),
                  trace_output_option()},
      .min_operands = 1,
      .max_operands = 1,
      .run = fit_trace};
}

}  // namespace subutai::platform
