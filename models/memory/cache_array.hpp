#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <span>
#include <vector>

#include "models/memory/memory_params.hpp"
#include "sim/divisor.hpp"
#include "sim/errors.hpp"
#include "sim/zero_pages.hpp"

namespace subutai::models {

/// The way that holds `address`, or null.
template <class Line>
Line* find_line(std::span<Line> ways, Address address) {
  for (Line& way : ways) {
    if (way.address == address && way.present()) return &way;
  }
  return nullptr;
}

/// The sets and ways of a cache, with least-recently-used replacement. A `Line` has `address`,
/// `last_use` and `present()`. It never moves, and starts as all zeros, which must mean absent.
template <class Line>
class CacheArray {
 public:
  /// This array sees every `interleave`th line of memory.
  CacheArray(const CacheParams& params, std::uint32_t interleave)
      : ways_(params.ways),
        interleave_(interleave),
        set_count_(count_sets(params)),
        pages_(params.lines() * sizeof(Line), use_of(params)) {}

  std::span<Line> set_of(Address line) { return {first_way() + set_number(line) * ways_, ways_}; }
  std::span<const Line> set_of(Address line) const {
    return {first_way() + set_number(line) * ways_, ways_};
  }
  void prefetch_set_of(Address line) const { prefetch(set_of(line).data(), ways_ * sizeof(Line)); }

  /// The way of `set` that holds `address`, or null.
  static Line* find(std::span<Line> set, Address address) {
    // All ways are compared, since the host could not predict where a search would stop.
    std::uint64_t found = 0;
    for (std::size_t way = set.size(); way-- > 0;) {
      found = 2 * found + (unsigned{set[way].address == address} & unsigned{set[way].present()});
    }
    return found != 0 ? &set[std::countr_zero(found)] : nullptr;
  }
  Line* find(Address address) { return find(set_of(address), address); }

  /// Every line that is present.
  std::vector<Line*> lines() {
    std::vector<Line*> found;
    for (Line& way : std::span(first_way(), std::size_t{set_count_.value()} * ways_)) {
      if (way.present()) found.push_back(&way);
    }
    return found;
  }

  /// Gives `address` an empty way, unless it has a way already or none is empty. The line will be
  /// replaced before all others in its set: it gets the earliest use, and of equals the first goes.
  Line* add_as_oldest(Address address) {
    const std::span<Line> set = set_of(address);
    const auto way = std::find_if_not(set.rbegin(), set.rend(), std::mem_fn(&Line::present));
    if (way == set.rend() || find(set, address) != nullptr) return nullptr;
    way->address = address;
    way->last_use = 1;
    return &*way;
  }

  void touch(Line& line) { line.last_use = ++uses_; }
  std::uint64_t uses() const { return uses_; }

 private:
  /// A run seldom fills a larger cache, which should then take host memory only for what it holds.
  static ZeroPages::Use use_of(const CacheParams& params) {
    return params.size_kib <= 256 ? ZeroPages::Use::Dense : ZeroPages::Use::Sparse;
  }

  Line* first_way() const { return reinterpret_cast<Line*>(pages_.data()); }

  static std::uint32_t count_sets(const CacheParams& params) {
    ensure(params.ways > 0 && params.lines() > 0 && params.lines() % params.ways == 0,
           "a cache's ways divide its lines");
    ensure(params.ways <= 64, "a cache has at most 64 ways");
    return static_cast<std::uint32_t>(params.lines() / params.ways);
  }
  std::size_t set_number(Address line) const {
    return line / line_bytes / interleave_ % set_count_;
  }

  std::uint32_t ways_;
  Divisor interleave_;
  Divisor set_count_;
  std::uint64_t uses_ = 0;
  ZeroPages pages_;
};

}  // namespace subutai::models
