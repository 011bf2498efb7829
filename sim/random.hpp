#pragma once

#include <cstdint>
#include <initializer_list>

#include "sim/types.hpp"

namespace subutai {

/// SplitMix64, with distributions of its own. The standard library's differ between vendors, and
/// equal seeds must give equal results everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent stream for each list of keys, such as {seed, thread, event}.
  static Random keyed(std::initializer_list<std::uint64_t> keys) {
    Random random(0);
    for (const std::uint64_t key : keys) random.state_ = random.next() ^ key;
    return Random(random.next());
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  /// Uniform in [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>(Wide{next()} * bound >> 64);
  }

  /// Uniform in [0, 1).
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  bool chance(double probability) { return fraction() < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace subutai
