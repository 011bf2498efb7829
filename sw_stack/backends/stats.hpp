#pragma once

#include "sw_stack/driver/stats.hpp"

namespace subutai::guest {

/// Of one Remote Core Locking server. A pass is active if it ran a section.
struct ServerStats {
  std::uint64_t clients = 0;
  std::uint64_t servicing_threads = 0;
  std::uint64_t rescues = 0;
  std::uint64_t sections = 0;
  Cycles section_cycles = 0;
  std::uint64_t active_passes = 0;
  std::uint64_t locks_in_passes = 0;
  std::uint64_t passes_with_several_locks = 0;
  /// Spent on idle passes that miss in the cache, which are not simulated.
  Cycles skipped_cycles = 0;
  Cycles skipping_since = never;  ///< Of a stretch that `skipped_cycles` does not hold yet.
};

}  // namespace subutai::guest
