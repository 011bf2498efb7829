#include "sw_stack/guest.hpp"

#include <set>

#include "sim/errors.hpp"
#include "sim/spelling.hpp"
#include "sw_stack/replay/deadlock.hpp"

namespace subutai::guest {
namespace {

bool has_backend(traces::ObjectKind kind) {
  using enum traces::ObjectKind;
  return kind != Variable && kind != Handle && kind != Mark;
}

/// `kind` narrows what the names may stand for.
void check_object_names(std::string_view key, const auto& wanted,
                        std::span<const traces::Trace> traces,
                        std::optional<traces::ObjectKind> kind = {}) {
  if (wanted.empty()) return;
  std::set<std::string_view> names;
  for (const traces::Trace& trace : traces) {
    for (const traces::Object& object : trace.objects) {
      if (kind ? object.kind == *kind : has_backend(object.kind)) names.insert(object.name);
    }
  }
  for (const std::string& name : wanted) {
    if (names.contains(name)) continue;
    throw InputError(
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

/// The keys of `os.thread_cores` that can stand for a thread, the more specific one first.
std::array<std::string, 2> pin_keys(std::size_t application, traces::ThreadNumber thread) {
  return {fmt::format("{}:{}", application, thread), fmt::format("{}", thread)};
}

void check_home_tiles(const GuestParams& params, std::span<const traces::Trace> traces) {
  using enum traces::ObjectKind;
  check_object_names("sync.home_tiles", keys_of(params.placement.home_tiles), traces);
  for (const traces::Trace& trace : traces) {
    for (const auto& [name, kind, count] : trace.objects) {
      const bool may_be_neocondition =
          kind == Condition &&
          (params.convert_conditions || std::ranges::count(params.neoconditions, name) > 0);
      if (kind == Mutex || kind == Barrier || kind == Location || may_be_neocondition ||
          !params.placement.home_tiles.contains(name))
        continue;
      throw InputError(
          "sync.home_tiles: '{}' is a {}; only a mutex, a barrier, a location or a neocondition "
          "has a home of "
          "its own",
          name, kind_name(kind));
    }
  }
}

void check_migrations(const traces::Trace& trace, const Kernel& kernel) {
  for (const traces::Program& program : trace.programs) {
    for (std::size_t position = 0; position < program.events.size(); ++position) {
      const traces::Event event = program.events[position];
      if (event.op() == traces::Op::Migrate && !kernel.is_open(event.operand())) {
        throw InputError("{}: no thread can migrate to core {}, which is {}",
                         trace.place(program.line_of(position)), event.operand(),
                         event.operand() < kernel.core_count() ? "an rcl server" : "not on this mesh");
      }
    }
  }
}

void check_pinned_threads(const GuestParams& params, std::span<const traces::Trace> traces) {
  auto unmatched = params.thread_cores;
  for (std::size_t application = 0; application < traces.size() && !unmatched.empty();
       ++application) {
    for (const traces::Thread& thread : traces[application].threads) {
      for (const std::string& key : pin_keys(application, thread.number)) unmatched.erase(key);
    }
  }
  if (unmatched.empty()) return;
  throw InputError(
      "os.thread_cores: no trace has a thread '{}'; a key is THREAD or APPLICATION:THREAD, as in "
      "\"3\" or \"0:3\"",
      unmatched.begin()->first);
}

}  // namespace

Guest::Guest(const GuestParams& params, std::span<const traces::Trace> traces,
             std::span<models::Core* const> cores, Observer* observer,
             std::function<void()> when_all_finished)
    : one_at_a_time_(params.scheduler == SchedulingPolicy::OneAtATime),
      applications_left_(params.only_application ? 1 : traces.size()),
      when_all_finished_(std::move(when_all_finished)),
      kernel_(params, cores, observer,
          [this](std::uint32_t application) { application_ended(application); }) {
  if (traces.size() > Heap::max_applications) {
    throw InputError("{} traces are too many; at most {} can share the chip", traces.size(),
                     Heap::max_applications);
  }
  check_object_names("sync.overrides", keys_of(params.overrides), traces);
  check_home_tiles(params, traces);
  check_object_names("sync.neoconditions", params.neoconditions, traces,
                     traces::ObjectKind::Condition);
  check_object_names("rcl.servers", keys_of(params.locks.servers), traces,
                     traces::ObjectKind::Mutex);
  check_pinned_threads(params, traces);

  for (std::uint32_t number = 0; number < traces.size(); ++number)
    add_threads(params, traces[number], number);
  backends_.emplace(kernel_, params);
  for (std::uint32_t number = 0; number < traces.size(); ++number) {
    const traces::Trace& trace = traces[number];
    Application& application = applications_.emplace_back(
        trace, number, static_cast<ThreadId>(replayers_.size()), *backends_);
    for (std::size_t position = 0; position < trace.threads.size(); ++position) {
      replayers_.emplace_back(application, position, kernel_, params, stats_);
    }
  }
  // Only now is it known which cores are servers.
  for (std::uint32_t number = 0; number < traces.size(); ++number) {
    check_migrations(traces[number], kernel_);
    if (params.only_application ? number == *params.only_application
                                : number == 0 || !one_at_a_time_)
      launch(number);
  }
}

void Guest::launch(std::uint32_t application) {
  const Application& app = applications_[application];
  for (std::size_t position = 0; position < app.trace.threads.size(); ++position) {
    if (!app.trace.threads[position].created) kernel_.start(app.thread_at(position));
  }
}

void Guest::application_ended(std::uint32_t application) {
  if (--applications_left_ == 0) return when_all_finished_();
  if (one_at_a_time_) launch(application + 1);
}

void Guest::add_threads(const GuestParams& params, const traces::Trace& trace,
                        std::uint32_t application) {
  // A requester word has 22 bits for the thread.
  constexpr std::size_t max_threads = 1'000'000;
  if (kernel_.thread_count() + trace.threads.size() > max_threads) {
    throw InputError("{}: the traces together have more than {} threads", trace.source,
                     max_threads);
  }
  for (const traces::Thread& thread : trace.threads) {
    std::optional<TileId> core;
    for (const std::string& key : pin_keys(application, thread.number)) {
      if (!core && params.thread_cores.contains(key)) core = params.thread_cores.at(key);
    }
    kernel_.add_thread(application, core, [this](Thread& self) { replayers_[index(self.id())].run(); });
  }
}

bool Guest::deadlocked(Cycles now) const {
  return !finished() && is_deadlocked(replayers_, now - stats_.last_progress);
}

std::string Guest::describe_waiting_threads() const {
  return guest::describe_waiting_threads(replayers_);
}

}  // namespace subutai::guest
