#pragma once

#include <span>

#include "traces/recorder/translator.hpp"

namespace subutai::recorder {

/// Translates the log of a process on the host, with its marks and its time base. `compute` counts
/// instructions if the log has them for every call, and otherwise nanoseconds of CPU time.
Translation translate_measured(std::span<const Entry> log, const LogHeader& header);

}  // namespace subutai::recorder
