#pragma once

#include <cstdint>
#include <ranges>
#include <vector>

namespace subutai {

/// A handle's place among those of its location, in the order of their first grants.
using Seat = std::uint32_t;

/// The order in which the location of an ordered read-write lock (ORWL) is granted. Each slot holds
/// one writer, or all the readers of one priority. The slots are granted in order, round after
/// round, and a turn counts the slots granted so far. One-shot handles take part in round 0 only.
struct Rotation {
  struct Slot {
    Seat first = 0;
    std::uint32_t size = 0;
    std::uint32_t iterative = 0;  ///< How many return in each round. They have the first seats.
  };

  std::vector<Slot> slots;
  std::vector<std::uint32_t> handles;  ///< By seat, in the workload's own numbers.

  auto members(std::uint64_t turn) const {
    const Slot& slot = slots[turn % slots.size()];
    return std::views::iota(slot.first,
                            slot.first + (turn < slots.size() ? slot.size : slot.iterative));
  }

  /// The next turn that has members; an empty one if there is none.
  std::uint64_t after(std::uint64_t turn) const {
    const std::uint64_t last = turn + slots.size();
    for (++turn; turn < last && members(turn).empty();) ++turn;
    return turn;
  }
};

/// Follows a Rotation. A turn ends when all its members have acquired and released the location.
class Turns {
 public:
  explicit Turns(const Rotation& rotation) : rotation_(rotation), states_(rotation.handles.size()) {
    offer();
  }

  const Rotation& rotation() const { return rotation_; }
  auto members() const { return rotation_.members(turn_); }
  bool is_offered(Seat seat) const { return states_[seat] == State::Offered; }
  bool has_released(Seat seat) const { return states_[seat] == State::Queued; }

  void acquire(Seat seat) { states_[seat] = State::Held; }
  /// Returns whether that ended the turn.
  bool release(Seat seat) {
    states_[seat] = State::Queued;
    if (--unreleased_ > 0) return false;
    turn_ = rotation_.after(turn_);
    offer();
    return true;
  }

 private:
  enum class State : std::uint8_t { Queued, Offered, Held };

  void offer() {
    for (const Seat seat : members()) states_[seat] = State::Offered;
    unreleased_ = members().size();
  }

  const Rotation& rotation_;
  std::vector<State> states_;
  std::uint64_t turn_ = 0;
  std::size_t unreleased_ = 0;
};

}  // namespace subutai
