#pragma once

// What counted_new.hpp counts.

#include <cstdint>

namespace subutai::test {

/// Since the program started. Freeing lowers neither.
inline std::uint64_t allocations = 0;
inline std::uint64_t allocated_bytes = 0;

}  // namespace subutai::test
