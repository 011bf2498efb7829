#include "platform/cli/trace_emission.hpp"

#include <fmt/format.h>

#include <bit>

#include "platform/cli/common.hpp"
#include "platform/results/text_table.hpp"
#include "sim/errors.hpp"
#include "sw_stack/backends/table.hpp"
#include "traces/writer.hpp"

namespace subutai::platform {
namespace {

constexpr std::uint64_t default_filter_sets = 16, most_filter_sets = 1024;
/// A loop that does not fit the filter fills the trace with fetches, so code gets this many or
/// more.
constexpr std::uint32_t least_instruction_sets = 64;

guest::EmitParams emit_params_from(const Arguments& arguments) {
  if (!arguments.has("emit-accesses")) return {};
  const auto sets = static_cast<std::uint32_t>(
      arguments.whole("filter-sets", default_filter_sets, 1, most_filter_sets));
  if (!std::has_single_bit(sets))
    throw InputError("--filter-sets: found {}; give a power of two", sets);
  return {.accesses = {{.data = sets, .instructions = std::max(sets, least_instruction_sets)}}};
}

std::vector<std::string> describe_execution(const guest::Invocation& program, const Config& config,
                                            bool has_accesses) {
  const models::MemoryParams& memory = config.memory;
  std::vector<std::string> lines{
      fmt::format("Emitted by executing: {}{}{}", program.program,
                  program.arguments.empty() ? "" : " ", fmt::join(program.arguments, " ")),
      fmt::format("It ran on {}x{} cores under {}, with {} KiB of L1 data cache and {} KiB of L2 "
                  "on each tile.",
                  config.mesh.width, config.mesh.height, config.guest.library.backend,
                  memory.l1d.size_kib, memory.l2.size_kib),
      has_accesses ? "Each compute is the cycles of instructions alone. Addresses are physical."
                   : "Each compute includes the memory stalls of that chip."};
  if (!config.program.timed_outside_region)
    lines.emplace_back("Outside the region of interest it ran without caches.");
  return lines;
}

}  // namespace

std::vector<Option> with_emit_options(std::vector<Option> own) {
  own.push_back(
      {"emit-trace", "FILE", "Write the execution as a trace; .zst or .gz compresses it"});
  own.push_back({"emit-accesses", "", "Put its memory accesses into that trace, not their stalls"});
  own.push_back({"filter-sets", "N",
                 fmt::format("Thin those for L1 caches of N sets or more; {} by default",
                             default_filter_sets)});
  return own;
}

std::unique_ptr<TraceEmission> TraceEmission::requested_by(const Arguments& arguments,
                                                           const Config& config,
                                                           const guest::Invocation* program) {
  if (arguments.has("filter-sets") && !arguments.has("emit-accesses"))
    throw InputError("--filter-sets needs --emit-accesses");
  if (!arguments.has("emit-trace")) {
    if (arguments.has("emit-accesses")) throw InputError("--emit-accesses needs --emit-trace FILE");
    return nullptr;
  }
  if (program == nullptr)
    throw InputError("--emit-trace writes the execution of one program, so give just that");
  if (guest::backend_named(config.guest.library.backend).traits.is_native) {
    throw InputError(
        "--emit-trace writes the calls that a back end takes over, and native takes over none; "
        "use another sync.backend, such as futex");
  }
  const guest::EmitParams params = emit_params_from(arguments);
  return std::make_unique<TraceEmission>(
      output_path(arguments, "emit-trace"), params,
      describe_execution(*program, config, params.accesses.has_value()));
}

TraceEmission::TraceEmission(std::string path, const guest::EmitParams& params,
                             std::vector<std::string> header)
    : path_(std::move(path)), file_(path_), emitter_(params), header_(std::move(header)) {}

void TraceEmission::deliver(std::string_view stuck) {
  const auto [trace, notes, cut_short] = emitter_.finish(stuck);
  for (const std::string& note : notes) header_.push_back("Note: " + note);
  const std::string written = cut_short ? file_.spare_older_file().string() : path_;
  traces::write_trace(trace, file_, header_);
  file_.commit();

  for (const std::string& warning : trace.warnings)
    fmt::print(stderr, "subutai-vp: warning: {}: {}\n", written, warning);
  if (written != path_)
    fmt::print(stderr, "subutai-vp: warning: a trace that was cut short does not replace {}\n",
               path_);
  std::uint64_t events = 0;
  for (const traces::Program& program : trace.programs) events += program.events.size();
  fmt::print(stderr, "Wrote {}: {} thread(s), {} events\n", written,
             format_count(trace.threads.size()), format_count(events));
}

}  // namespace subutai::platform
