#pragma once

// Ways of synchronizing that a recording shows, but that a replay cannot follow as a user would
// expect. Each find_ function returns one warning for each object that is used in that way.

#include <string>
#include <vector>

#include "traces/trace.hpp"

namespace subutai::traces {

/// A condition that the program uses as a barrier: one team meets there again and again, and
/// whichever member comes last broadcasts to the others.
struct ConditionBarrier {
  ObjectIndex condition = 0;
  std::size_t threads = 0;
  std::size_t rounds = 0;
};
std::vector<ConditionBarrier> condition_barriers(const Trace& trace);

std::vector<std::string> find_condition_barriers(const Trace& trace);

/// Mutexes under which threads poll a flag, if the polls are a few percent of all acquisitions.
std::vector<std::string> find_polling(const Trace& trace);

/// The warnings of the trace's header, and then those of the functions above.
std::vector<std::string> warnings_about(const Trace& trace);

/// What else its user should know: that a recording counts a host nanosecond as one cycle.
std::vector<std::string> notes_about(const Trace& trace);

}  // namespace subutai::traces
