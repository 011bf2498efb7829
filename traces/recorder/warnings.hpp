#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "traces/recorder/translator.hpp"

namespace subutai::recorder {

/// What became of all the processes that the command started.
struct Processes {
  int wait_status = 0;    ///< Of the first.
  unsigned threaded = 0;  ///< Had more than one thread.
  unsigned lost = 0;      ///< Could not open a log.
};

/// What the user must know before trusting the trace: one sentence each, in lower case. They go
/// into the trace's header and are shown with its results, so each must make sense on its own.
std::vector<std::string> warnings_about(const Translation& translation, const LogHeader& log,
                                        const Processes& processes);

/// A warning if the trace has no region of interest, although the program has marks. Some ways
/// of linking hide them from a preloaded library.
std::optional<std::string> doubt_about_marks(const Translation& translation,
                                             const std::filesystem::path& program);

}  // namespace subutai::recorder
