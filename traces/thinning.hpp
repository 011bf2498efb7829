#pragma once

// The header's comment that says for which caches a trace's accesses are enough.

#include "traces/trace.hpp"

namespace subutai::traces {

std::string thinning_comment(ThinnedFor caches);
/// Nothing for any other comment.
std::optional<ThinnedFor> parse_thinning(std::string_view comment);

}  // namespace subutai::traces
