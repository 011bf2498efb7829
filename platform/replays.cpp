#include "platform/replays.hpp"

#include <set>

#include "sim/errors.hpp"
#include "sim/spelling.hpp"
#include "sw_stack/backends/table.hpp"
#include "sw_stack/replay/hints.hpp"
#include "sw_stack/replay/replay.hpp"

namespace subutai::platform {
namespace {

using Traces = std::span<const traces::Trace* const>;

/// `kind` narrows what the names may stand for.
void check_object_names(std::string_view key, const auto& wanted, Traces traces,
                        std::optional<traces::ObjectKind> kind = {}) {
  if (wanted.empty()) return;
  std::set<std::string_view> names;
  for (const traces::Trace* trace : traces) {
    for (const traces::Object& object : trace->objects) {
      if (kind ? object.kind == *kind : guest::library_kind(object.kind).has_value())
        names.insert(object.name);
    }
  }
  for (const std::string& name : wanted) {
    if (names.contains(name)) continue;
    throw UnknownName(
        "{}: no trace has {} '{}'{}", key,
        kind ? fmt::format("a {}", kind_name(*kind)) : "an object", name,
        names.empty() ? "" : fmt::format("; did you mean '{}'?", nearest(name, names)));
  }
}

std::vector<std::string> keys_of(const auto& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

void check_home_tiles(const Config& config, Traces traces) {
  using enum traces::ObjectKind;
  check_object_names("sync.home_tiles", keys_of(config.guest.library.placement.home_tiles), traces);
  for (const traces::Trace* trace : traces) {
    for (const auto& [name, kind, count] : trace->objects) {
      const bool may_be_neocondition =
          kind == Condition && (config.replay.convert_conditions ||
                                std::ranges::count(config.replay.neoconditions, name) > 0);
      if (kind == Mutex || kind == Barrier || kind == Location || may_be_neocondition ||
          !config.guest.library.placement.home_tiles.contains(name))
        continue;
      throw InputError(
          "sync.home_tiles: '{}' is a {}; only a mutex, a barrier, a location or a neocondition "
          "has a home of its own",
          name, kind_name(kind));
    }
  }
}

void check_pinned_threads(const Config& config, Traces traces) {
  auto unmatched = config.guest.workload.thread_cores;
  for (std::size_t application = 0; application < traces.size() && !unmatched.empty();
       ++application) {
    for (const traces::Thread& thread : traces[application]->threads) {
      for (const std::string& key : guest::Process::pin_keys(application, thread.number))
        unmatched.erase(key);
    }
  }
  if (unmatched.empty()) return;
  throw InputError(
      "os.thread_cores: no trace has a thread '{}'; a key is THREAD or APPLICATION:THREAD, as in "
      "\"3\" or \"0:3\"",
      unmatched.begin()->first);
}

}  // namespace

void check_names_in_traces(const Config& config, Traces traces) {
  const guest::LibraryParams& library = config.guest.library;
  check_object_names("sync.overrides", keys_of(library.overrides), traces);
  check_home_tiles(config, traces);
  check_object_names("sync.neoconditions", config.replay.neoconditions, traces,
                     traces::ObjectKind::Condition);
  check_object_names("rcl.servers", keys_of(library.locks.servers), traces,
                     traces::ObjectKind::Mutex);
  check_pinned_threads(config, traces);
}

guest::Workloads make_replays(const Config& config, std::span<const traces::Trace> traces) {
  guest::check_takes_traces(config.guest.library);
  std::vector<const traces::Trace*> all;
  all.reserve(traces.size());
  for (const traces::Trace& trace : traces) all.push_back(&trace);
  check_names_in_traces(config, all);

  guest::Workloads workloads;
  for (const traces::Trace& trace : traces)
    workloads.push_back(std::make_unique<guest::Replay>(trace, config.replay));
  return workloads;
}

}  // namespace subutai::platform
