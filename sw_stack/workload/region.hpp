#pragma once

#include <functional>

#include "sim/types.hpp"

namespace subutai::guest {

/// A region of interest lasts from its first begin to its last end. Each application has one, and
/// so has the chip, whose region spans those of the applications.
class Region {
 public:
  enum class Edge : std::uint8_t { Begin, End };

  /// `whole` is told of every mark too.
  explicit Region(Region* whole = nullptr) : whole_(whole) {}

  // Neither takes simulated time.
  void begin(Cycles now) { mark(Edge::Begin, now); }
  void end(Cycles now) { mark(Edge::End, now); }

  bool marked() const { return begins_ + ends_ > 0; }
  /// Without a begin it starts with the run.
  Cycles first_cycle() const { return first_; }
  /// Whether no end has followed the last begin, so that the region lasts until the run is over.
  bool left_open() const { return last_ == never; }
  Cycles last_cycle(Cycles end_of_run) const { return left_open() ? end_of_run : last_; }
  Cycles length(Cycles end_of_run) const { return last_cycle(end_of_run) - first_; }

  /// Called for the first begin and for every end, so that a caller can note its counters there.
  std::function<void(Edge)> at_edge;

 private:
  void mark(Edge edge, Cycles now) {
    for (Region* region = this; region != nullptr; region = region->whole_) region->note(edge, now);
  }
  void note(Edge edge, Cycles now) {
    const bool moves_edge = edge == Edge::End || begins_ == 0;
    if (edge == Edge::Begin && begins_ == 0) first_ = now;
    last_ = edge == Edge::End ? now : never;
    ++(edge == Edge::Begin ? begins_ : ends_);
    if (moves_edge && at_edge) at_edge(edge);
  }

  Region* whole_;
  std::uint64_t begins_ = 0;
  std::uint64_t ends_ = 0;
  Cycles first_ = 0;
  Cycles last_ = never;
};

}  // namespace subutai::guest
