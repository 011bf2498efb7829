#pragma once

#include <string>
#include <vector>

#include "traces/trace.hpp"

namespace subutai::recorder {

/// An unfinished trace: names may still repeat, and objects that prove unused are dropped later.
struct Draft {
  struct Object : traces::Object {
    bool wanted = false;
  };

  std::vector<std::vector<traces::Event>> threads;
  std::vector<Object> objects;
  std::vector<traces::Wait> waits;

  /// Drops the unwanted objects, makes the names unique, and runs the reader's checks.
  traces::Trace finish() &&;
};

}  // namespace subutai::recorder
