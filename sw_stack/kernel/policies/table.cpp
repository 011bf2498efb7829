#include "sw_stack/kernel/policies/table.hpp"

#include <algorithm>
#include <array>

#include "sim/errors.hpp"
#include "sw_stack/kernel/policies/fifo.hpp"
#include "sw_stack/kernel/policies/priority_round_robin.hpp"
#include "sw_stack/kernel/policies/round_robin.hpp"

namespace subutai::guest {
namespace {

template <class Policy, auto... Arguments>
std::unique_ptr<SchedulingPolicy> make_policy(const PolicyContext& context) {
  return std::make_unique<Policy>(context, Arguments...);
}

/// Round robin has priorities only if the sync units point out stragglers.
std::unique_ptr<SchedulingPolicy> make_round_robin(const PolicyContext& context) {
  return context.straggler_hints ? make_policy<PriorityRoundRobin, false>(context)
                                 : make_policy<RoundRobin>(context);
}

}  // namespace

std::span<const SchedulerRow> scheduler_table() {
  static constexpr auto rows = std::to_array<SchedulerRow>({
      {"rr", "is round robin on each core", make_round_robin},
      {"oat", "is round robin with one application at a time", make_round_robin, true},
      {"csa", "is round robin with mutex holders first", make_policy<PriorityRoundRobin, true>},
      {"fifo", "runs each thread until it blocks or yields", make_policy<FifoPolicy>},
  });
  return rows;
}

const SchedulerRow& scheduler_named(std::string_view name) {
  const auto row = std::ranges::find(scheduler_table(), name, &SchedulerRow::name);
  if (row == scheduler_table().end()) throw InputError("there is no scheduler '{}'", name);
  return *row;
}

}  // namespace subutai::guest
