#pragma once

#include <string>
#include <vector>

#include "sim/types.hpp"
#include "traces/recorder/translator.hpp"

namespace subutai::guest {

/// What a thread did that a trace cannot say. A trace has each wait's length, but not its cause.
struct Omissions {
  Cycles spinning = 0;  ///< On memory, or with tries and yields.
  Cycles in_futexes = 0;
  Cycles in_other_calls = 0;  ///< For a pipe or a signal, say.
  bool pinned = false;
};

/// What the user must know before trusting the trace, as sentences for its header. Waiting that is
/// too short to matter goes into `notes`.
struct Caveats {
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

Caveats caveats_about(std::span<const Omissions> threads, Cycles run_length,
                      const recorder::Translation& translation);

}  // namespace subutai::guest
