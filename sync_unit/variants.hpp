#pragma once

// Turns the unit's parameters into its policies. The defaults give the thesis's unit.

#include <string_view>
#include <vector>

#include "sync_unit/policies/grant_order.hpp"
#include "sync_unit/policies/release.hpp"

namespace subutai::sync_unit {

/// Every value that `sync_unit.variant` accepts.
std::vector<std::string_view> variant_names();

GrantOrder make_grant_order(Datapath& datapath, const UnitParams& params);
/// Throws InputError if `params.variant` names no variant.
BarrierPolicies make_barrier_policies(Datapath& datapath, const UnitParams& params);

}  // namespace subutai::sync_unit
