#include <fmt/format.h>

#include "io/elf_file.hpp"
#include "platform/cli/common.hpp"
#include "platform/cli/operands.hpp"
#include "platform/results/notes.hpp"
#include "platform/results/text_table.hpp"
#include "sim/errors.hpp"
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

void inspect_trace(const std::string& path, Report& report) {
  const traces::Trace trace = traces::read_trace(path);
  const traces::TraceSummary summary = traces::summarize(trace);
  const traces::TimeBase time_base = trace.time_base.value_or(traces::TimeBase{});
  const std::uint64_t cycles = time_base.to_cycles(summary.compute_cycles);
  Json json = {{"trace_hash", traces::content_hash(trace)},
               {"threads", summary.threads},
               {"compute_cycles", cycles},
               {"time_base", describe_time_base(time_base)},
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
  json["notes"] = traces::notes_about(trace);
  report.deliver(
      json, fmt::format("{} is valid: {} thread(s), {} cycles of compute\n\n{}{}Time base: {}\n"
                        "Content hash {}\n{}",
                        trace.source, format_count(summary.threads), format_count(cycles),
                        nonzero_counts("Event", json["events"]),
                        nonzero_counts("Object", json["objects"]), describe(time_base),
                        json["trace_hash"].get<std::string>(), listed_notes(json)));
}

void inspect_program(const ProgramDescription& description, Report& report) {
  const guest::Invocation& program = description.invocation;
  const io::ElfFile elf(program.program);
  const auto functions = std::ranges::count_if(elf.symbols(), &io::ElfFile::Symbol::is_function);
  Json warnings = Json::array();
  if (elf.is_static() && functions == 0) {
    warnings.push_back(fmt::format(
        "{} is static and stripped, so no back end can find its pthread calls", program.program));
  }
  std::string text =
      fmt::format("{} is a {} riscv64 program that names {} of its functions\n", program.program,
                  elf.is_static() ? "static" : "dynamic", format_count(functions));
  const auto add_line = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<13}{}\n", label, value);
  };
  add_line("Arguments", fmt::format("{}", fmt::join(program.arguments, " ")));
  add_line("Environment", fmt::format("{}", fmt::join(program.environment, " ")));
  add_line("Sysroot", elf.is_static() ? "" : program.sysroot);
  add_line("Folder", program.folder == "." ? "" : program.folder);
  add_line("Input", description.input.value_or(""));
  report.deliver({{"program",
                   {{"path", program.program},
                    {"arguments", program.arguments},
                    {"environment", program.environment},
                    {"sysroot", program.sysroot},
                    {"folder", program.folder},
                    {"stdin", description.input ? Json(*description.input) : Json()},
                    {"is_static", elf.is_static()},
                    {"named_functions", functions}}},
                  {"warnings", warnings}},
                 text + "Its threads and objects show only when it runs.\n");
}

int inspect_file(const Arguments& arguments) {
  Report report(arguments);
  const std::vector<Operand> operands = read_operands(arguments);
  if (operands.size() > 1)
    throw InputError("inspect: unexpected argument '{}'; it takes one file", arguments.operands[1]);
  if (const auto* program = std::get_if<ProgramDescription>(&operands.front())) {
    inspect_program(*program, report);
  } else {
    inspect_trace(arguments.operands.front(), report);
  }
  return 0;
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .usage = "[OPTION]... {FILE | -- PROGRAM [ARG]...}",
          .summary = "Check a program, or check a trace and count its threads, events and objects",
          .options = {sysroot_option(), json_option()},
          .min_operands = 1,
          .max_operands = Command::many,
          .run = inspect_file};
}

}  // namespace subutai::platform
