#pragma once

#include <string_view>
#include <vector>

#include "sw_stack/replay/params.hpp"
#include "traces/trace.hpp"

namespace subutai::guest {

using traces::ObjectIndex;

/// Which of a trace's conditions become neoconditions, and which mutexes that makes needless.
class NeoconditionPlan {
 public:
  struct Verdict {
    traces::ObjectIndex condition = 0;
    bool converted = false;
    bool mutex_dropped = false;
    /// Why it was not converted, or why its mutex stays. Empty if neither.
    std::string_view reason;
  };

  NeoconditionPlan(const traces::Trace& trace, const ReplayParams& params);

  /// For a condition: it is a neocondition. For a mutex: its locks and unlocks are left out.
  bool affects(traces::ObjectIndex object) const { return affected_[object]; }
  /// One for each condition that was named or, with automatic conversion, for all.
  const std::vector<Verdict>& verdicts() const { return verdicts_; }

 private:
  std::vector<bool> affected_;
  std::vector<Verdict> verdicts_;
};

}  // namespace subutai::guest
