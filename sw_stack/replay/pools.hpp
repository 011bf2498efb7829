#pragma once

#include <optional>
#include <vector>

#include "traces/trace.hpp"

namespace subutai::guest {

/// For each program, a number that it shares with those whose threads could run in its place.
///
/// They must use the same barriers, since a barrier may seat its threads once and for all. A
/// program that migrates or has marks depends on its core, and is in no pool.
std::vector<std::optional<std::uint32_t>> find_pools(const traces::Trace& trace);

}  // namespace subutai::guest
