#pragma once

#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace subutai::test {

/// The seeds of a random test. SUBUTAI_RANDOM_CASES sets their number, and SUBUTAI_RANDOM_FIRST the
/// first.
inline std::vector<std::uint64_t> random_seeds(std::uint64_t usual_cases) {
  const char* const cases = std::getenv("SUBUTAI_RANDOM_CASES");
  const char* const first = std::getenv("SUBUTAI_RANDOM_FIRST");
  std::vector<std::uint64_t> seeds(cases ? std::stoull(cases) : usual_cases);
  std::iota(seeds.begin(), seeds.end(), first ? std::stoull(first) : 0);
  return seeds;
}

}  // namespace subutai::test
