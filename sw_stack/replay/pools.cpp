#include "sw_stack/replay/pools.hpp"

#include <map>
#include <set>

#include "traces/walk.hpp"

namespace subutai::guest {

std::vector<std::optional<std::uint32_t>> find_pools(const traces::Trace& trace) {
  using traces::Op;
  std::map<std::set<traces::ObjectIndex>, std::uint32_t> by_barriers;
  std::vector<std::optional<std::uint32_t>> pools;
  for (const traces::Program& program : trace.programs) {
    std::set<traces::ObjectIndex> barriers;
    bool depends_on_core = false;
    for (const traces::Event event : program.events) {
      if (event.op() == Op::BarrierWait) barriers.insert(event.operand());
      if (event.op() == Op::Migrate || event.op() == Op::Mark) depends_on_core = true;
    }
    const auto fresh = static_cast<std::uint32_t>(by_barriers.size());
    const std::uint32_t pool = by_barriers.try_emplace(std::move(barriers), fresh).first->second;
    pools.push_back(depends_on_core ? std::nullopt : std::optional(pool));
  }
  return pools;
}

}  // namespace subutai::guest
