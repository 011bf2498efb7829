#include "sync_unit/policies/grant_order.hpp"

#include <algorithm>
#include <utility>

namespace subutai::sync_unit {

GrantOrder::GrantOrder(Datapath& datapath, GrantPolicies policies, std::uint32_t max_pass_overs)
    : datapath_(datapath),
      policies_(std::move(policies)),
      max_pass_overs_(max_pass_overs),
      fairness_(datapath.layout) {}

// Each waiter behind the first costs two accesses to look at: the link to it and its requester.
Waiter GrantOrder::search(Fairness& fairness, Ends waiters, Waiter first) {
  if (fairness.in_order_until != nil) {
    if (fairness.in_order_until == first.entry) fairness.in_order_until = nil;
    return first;
  }
  if (waiters.head == waiters.tail) fairness.pass_overs = 0;
  if (all_prefer(first.requester)) return first;

  for (Pointer entry = waiters.head; entry != waiters.tail;) {
    const Pointer previous = std::exchange(entry, datapath_.queues.successor(entry));
    const Requester waiter = datapath_.queues.waiter_at(entry);
    if (!all_prefer(waiter)) continue;
    ++datapath_.stats.grants_out_of_order;
    if (++fairness.pass_overs == max_pass_overs_)
      fairness = {.in_order_until = entry == waiters.tail ? previous : waiters.tail};
    return {entry, waiter};
  }
  return first;
}

bool GrantOrder::all_prefer(Requester waiter) const {
  return std::ranges::all_of(policies_,
                             [&](const auto& policy) { return policy->prefers(waiter); });
}

}  // namespace subutai::sync_unit
