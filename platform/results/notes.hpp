#pragma once

// A note says how to read the figures. Unlike a warning, it does not mean that anything went wrong,
// so it stands in the summary and no check fails on it.

#include <string>

#include "platform/json.hpp"
#include "traces/time_base.hpp"

namespace subutai::platform {

Json describe_time_base(const traces::TimeBase& base);

/// The "notes" of a document, as lines to end its summary with. Empty if it has none.
std::string listed_notes(const Json& document);

}  // namespace subutai::platform
