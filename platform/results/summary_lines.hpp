#pragma once

#include "platform/json.hpp"

namespace subutai::platform {

/// The end of a run's summary: a line for each part of the system, and for each option that is on.
std::string summary_lines(const Json& results);

}  // namespace subutai::platform
