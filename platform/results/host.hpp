#pragma once

#include "platform/json.hpp"
#include "platform/results/fields.hpp"

namespace subutai::platform {

std::string_view version();
/// The Git commit that was built, or "unknown".
std::string_view commit();
/// A hash of the running program: equal hashes give equal results.
std::string build_hash();

/// What this process has used so far, and what it was built from.
Json describe_host(std::uint64_t wheel_events, std::uint64_t instructions = 0);
FieldTables document_host();

}  // namespace subutai::platform
