#pragma once

#include <optional>

#include "sim/types.hpp"

namespace subutai::guest {

class Task;

/// What a task has registered with `rseq`: a structure in which it reads its core's number, and
/// names a run of instructions that must begin again if it is interrupted.
struct RestartableSequence {
  Address area = 0;  ///< Null unless it has registered one.
  std::optional<TileId> told{};

  /// Writes the core's number, if that has changed.
  void tell_core(Task& task);
  /// Sends a task that is inside its sequence to the sequence's abort code.
  void abort(Task& task) const;
};

}  // namespace subutai::guest
