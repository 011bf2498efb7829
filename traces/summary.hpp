#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "traces/trace.hpp"

namespace subutai::traces {

/// What a trace executes, with repeats and ranges multiplied out. Sums stop at 2^64 - 1.
struct TraceSummary {
  std::uint64_t threads = 0;
  /// By Op. `create 1-3` counts three times, as does `join 1-3`; Repeat and End never.
  std::array<std::uint64_t, op_count> events{};
  std::array<std::uint64_t, object_kind_count> objects{};  ///< By ObjectKind.
  std::uint64_t compute_cycles = 0;                        ///< In the units of the time base.
  bool has_accesses = false;                               ///< Any read, write or fetch.

  friend bool operator==(const TraceSummary&, const TraceSummary&) = default;
};

TraceSummary summarize(const Trace& trace);

/// Sixteen hexadecimal digits that depend on each thread's events and the time base alone: not on
/// compression, other comments, spacing or how the text is cut into sections. It tells traces
/// apart; it is no defence against forgery.
std::string content_hash(const Trace& trace);

}  // namespace subutai::traces
