// The experiment of Waechtler, "Evaluation of migration costs in multi-core CPU scheduling" (2012).

#include <utility>
#include <vector>

#include "traces/generators/models.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

constexpr std::uint64_t node_bytes = 64;
constexpr std::uint32_t link_bytes = 8;
constexpr std::uint64_t most_list_kib = 1 << 17;
constexpr std::uint64_t nodes_between_yields = 32;
constexpr std::uint64_t polluters_settle_ns = 50'000;

/// The nodes of a thread's list, one to a cache line, in the order of a pass.
std::vector<Address> shuffled_list(Script& script, ThreadNumber owner, std::uint64_t kib) {
  std::vector<Address> nodes(kib * 1024 / node_bytes);
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    nodes[at] = (owner + 1) * most_list_kib * 1024 + at * node_bytes;
    std::swap(nodes[at], nodes[script.random().below(at + 1)]);
  }
  return nodes;
}

void write_measured_thread(Script& script) {
  const std::vector<Address> nodes = shuffled_list(script, 0, script.parameter("list_kib"));
  const std::uint64_t written = nodes.size() * script.parameter("write_percent") / 100;
  const std::uint64_t sleep_ns = script.parameter("sleep_ns");
  const auto target = static_cast<std::uint32_t>(script.parameter("target_core"));
  const auto pass = [&] {
    for (std::size_t at = 0; at < nodes.size(); ++at) {
      script.read(nodes[at], link_bytes);
      if (at < written) script.write(nodes[at], link_bytes);
    }
  };
  script.migrate(0);
  if (script.threads() > 1) script.sleep(polluters_settle_ns);
  script.repeat(script.parameter("rounds"));
  // The thread migrates in both directions, since the two cores are not equally far from the L2's
  // banks.
  for (const std::uint32_t core : {target, 0U}) {
    pass();
    script.mark("warm");
    pass();
    script.mark("warm_end");
    if (sleep_ns > 0) script.sleep(sleep_ns);
    if (target != 0) script.migrate(core);
    script.mark("second");
    pass();
    script.mark("second_end");
  }
  script.end();
}

/// A polluter yields often, so that it does not delay the measured thread, which has the same
/// priority.
void write_polluter(Script& script, ThreadNumber thread) {
  const std::vector<Address> nodes =
      shuffled_list(script, thread, script.parameter("polluter_kib"));
  script.thread(thread);
  script.migrate(thread - 1);
  script.repeat(script.parameter("polluter_passes"));
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    if (at % nodes_between_yields == 0) script.yield();
    script.read(nodes[at], link_bytes);
  }
  script.end();
}

void write_migration(Script& script) {
  write_measured_thread(script);
  for (ThreadNumber thread = 1; thread < script.threads(); ++thread) write_polluter(script, thread);
}

}  // namespace

Generator migration() {
  return {"migration",
          "Thread 0 walks a list before and after it sleeps or moves; the others pollute caches",
          {
              {"rounds", 2, 1, 1'000'000, "Pairs of samples: to the target core and back"},
              {"list_kib", 16, 1, most_list_kib, "Working set of thread 0"},
              {"write_percent", 100, 0, 100, "Share of its nodes that a pass also writes"},
              {"sleep_ns", 0, 0, 1'000'000'000, "Length of the preemption; 0 for none"},
              {"target_core", 1, 0, 1023, "Where it moves from core 0; 0 to stay"},
              {"polluter_kib", 512, 1, most_list_kib, "List of thread k, which runs on core k - 1"},
              {"polluter_passes", 1, 1, 1'000'000, "Raise it until the polluters outlast thread 0"},
          },
          write_migration};
}

}  // namespace subutai::traces::models
