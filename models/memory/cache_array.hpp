#pragma once

#include <span>
#include <vector>

#include "models/memory/memory_params.hpp"
#include "sim/errors.hpp"

namespace subutai::models {

/// The way that holds `address`, or null.
template <class Line>
Line* find_line(std::span<Line> ways, Address address) {
  for (Line& way : ways) {
    if (way.address == address && way.present()) return &way;
  }
  return nullptr;
}

/// The sets and ways of a cache, with least-recently-used replacement. A set takes host memory
/// only once it is used. A `Line` has `address`, `last_use` and `present()`, and never moves.
template <class Line>
class CacheArray {
 public:
  /// This array sees every `interleave`th line of memory.
  CacheArray(const CacheParams& params, std::uint32_t interleave)
      : ways_(params.ways), stride_bytes_(line_bytes * interleave) {
    ensure(params.ways > 0 && params.lines() > 0 && params.lines() % params.ways == 0,
           "a cache's ways divide its lines");
    sets_.resize(params.lines() / params.ways);
  }

  std::span<Line> set_of(Address line) {
    std::vector<Line>& set = sets_[set_number(line)];
    if (set.empty()) [[unlikely]] {
      set.resize(ways_);
    }
    return set;
  }
  /// Empty if the set was never used.
  std::span<const Line> set_of(Address line) const { return sets_[set_number(line)]; }

  /// The way that holds `address`, or null.
  Line* find(Address address) {
    if (recent_ != nullptr && recent_->address == address && recent_->present()) return recent_;
    return recent_ = find_line(set_of(address), address);
  }

  void touch(Line& line) { line.last_use = ++uses_; }
  std::uint64_t uses() const { return uses_; }

 private:
  std::size_t set_number(Address line) const { return line / stride_bytes_ % sets_.size(); }

  std::uint32_t ways_;
  Address stride_bytes_;
  std::uint64_t uses_ = 0;
  /// The line found last. find() tries it first, since successive messages are often for one line.
  Line* recent_ = nullptr;
  std::vector<std::vector<Line>> sets_;
};

}  // namespace subutai::models
