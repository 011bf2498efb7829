#include <fmt/core.h>

#include "platform/advice/search.hpp"
#include "platform/advice/thresholds.hpp"
#include "platform/cli/common.hpp"
#include "platform/cli/open_applications.hpp"
#include "platform/config/loader.hpp"
#include "platform/results/notes.hpp"
#include "platform/results/program_summary.hpp"
#include "platform/results/text_table.hpp"
#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

std::string describe_thresholds(const Json& thresholds) {
  if (thresholds["points"].empty()) return "Finding the thresholds takes three tiles or more\n\n";
  const auto line = [&](const char* key, std::string_view what, std::string_view otherwise) {
    const Json& point = thresholds[key];
    if (point.is_null()) return fmt::format("{}\n", otherwise);
    return fmt::format("{} from {} of the time in sections ({} cycles between them)\n", what,
                       format_percent(point["share"]), format_count(point["delay_cycles"]));
  };
  return line("lower", "On this chip the futex collapses",
              "On this chip the futex does not collapse") +
         line("upper", "rcl beats futex, mcs and cc-synch",
              "rcl does not beat futex, mcs and cc-synch at the highest contention") +
         "\n";
}

std::string describe_locks(const Json& locks, const Json& thresholds) {
  constexpr std::size_t locks_shown = 8;
  TextTable table(
      {"Lock, under futex", "threshold", "sections", "share of time", "misses per section"}, 2);
  for (std::size_t rank = 0; rank < std::min(locks.size(), locks_shown); ++rank) {
    const Json& lock = locks[rank];
    const auto above = [&](const char* key) {
      return !thresholds[key].is_null() && lock["share"] >= thresholds[key]["share"];
    };
    const char* below = thresholds["points"].empty() ? "-" : "below";
    const char* lower = above("lower") ? "above lower" : below;
    table.add({lock["name"], above("upper") ? "above upper" : lower, format_count(lock["uses"]),
               format_percent(lock["share"]),
               fmt::format("{:.1f}", lock["misses_per_section"].get<double>())});
  }
  return table.render();
}

double gain_of(const Advice& advice, std::uint64_t ns) {
  return ns == 0 ? 1 : static_cast<double>(advice.futex_ns) / static_cast<double>(ns);
}

std::string describe_trials(const Advice& advice) {
  TextTable table(
      {"Tried", advice.baseline["region"].is_null() ? "run time" : "region", "speedup"});
  std::string failures;
  std::size_t stopped = 0;
  for (const Json& trial : advice.trials) {
    if (!trial["error"].is_null()) {
      failures += fmt::format("Failed: {}: {}\n", trial["name"].get<std::string>(),
                              trial["error"].get<std::string>());
    } else if (trial["total_ns"].is_null()) {
      ++stopped;
    } else {
      table.add({trial["name"], format_duration(trial["region_ns"]),
                 fmt::format("{:.3f}x", gain_of(advice, trial["region_ns"]))});
    }
  }
  return table.render() + failures +
         fmt::format(
             "{} more trial(s) were stopped once they could not win.\nBest: {}, "
             "{:.3f}x over futex\n",
             stopped, advice.best_name, gain_of(advice, advice.best_ns));
}

int advise(const Arguments& arguments) {
  const Config config = config_from(arguments);
  Report report(arguments);
  std::optional<io::OutputFile> output;
  if (arguments.has("output")) output.emplace(output_path(arguments, "output"));
  const std::vector<Operand> operands = read_operands(arguments);
  if (operands.size() > 1) {
    throw InputError("advise: unexpected argument '{}'; it takes one trace, or -- PROGRAM ARG...",
                     arguments.operands[1]);
  }
  OpenApplications applications(arguments, operands);
  applications.keep_files_private();
  if (has_programs(applications.all())) report.leave_output_to_programs();

  const Advice advice = search_for_best(config, applications.all());
  const Json thresholds = derive_thresholds(config);
  const Json settings = changed_settings(advice.best);
  if (output) {
    output->stream() << fmt::format(
        "// From subutai-vp advise: {} ns, {:.3f} times as fast as futex.\n", advice.best_ns,
        gain_of(advice, advice.best_ns));
    write_json(output->stream(), settings);
    output->commit();
  }
  const Json best = {{"name", advice.best_name},
                     {"total_ns", advice.best_total_ns},
                     {"region_ns", advice.best_ns},
                     {"speedup", gain_of(advice, advice.best_ns)},
                     {"settings", settings}};
  report.deliver({{"format", "subutai-advice 1"},
                  {"best", best},
                  {"thresholds", thresholds},
                  {"locks", advice.locks},
                  {"trials", advice.trials},
                  {"warnings", advice.warnings},
                  {"notes", advice.baseline["notes"]}},
                 describe_thresholds(thresholds) + describe_locks(advice.locks, thresholds) +
                     describe_trials(advice) +
                     (output ? ""
                             : fmt::format("Its settings, which -o FILE would write: {}\n",
                                           on_one_line(settings))) +
                     listed_notes(advice.baseline) + note_on_unseen_waiting(advice.baseline) +
                     note_on_failures(advice.baseline));
  return a_program_failed(advice.baseline) ? program_failed_status : 0;
}

}  // namespace

Command advise_command() {
  return {
      .name = "advise",
      .usage = "[-o FILE] [OPTION]... {FILE | -- PROGRAM [ARG]...}",
      .summary = "Profile the locks of a program or a trace, and find the best back end for each",
      .options = with_common_options(
          with_program_options({{"output,o", "FILE", "Write the best configuration"}})),
      .min_operands = 1,
      .max_operands = Command::many,
      .run = advise};
}

}  // namespace subutai::platform
