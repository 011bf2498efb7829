#pragma once

#include <unordered_map>
#include <vector>

#include "sw_stack/kernel/scheduler.hpp"

namespace subutai::guest {

/// The seats of a barrier whose algorithm needs the same threads in every round.
///
/// While they are the same, this takes no time. Nobody can promise that for a program, so a
/// newcomer takes over a seat that is still empty, once every earlier round has left.
class Team {
 public:
  explicit Team(std::uint32_t size) : seats_(size) {}

  /// Returns the thread's seat for this round.
  std::uint32_t enter(Thread& self) {
    // The seat is the client's, since a delegated section runs on another thread than its own.
    const ThreadId thread = self.client->id();
    while (!has_empty_seat(thread)) {
      if (departures_ >= round() * seats_.size()) {
        take_over_seat(thread);
      } else {
        self.scheduler().block(WaitReason::Sleep, {.deadline = self.now() + pause_cycles});
      }
    }
    const std::uint32_t seat = seat_of_.at(thread);
    ++seats_[seat].rounds;
    if (++arrivals_ % seats_.size() == 0) first_empty_ = 0;
    return seat;
  }

  void leave() { ++departures_; }

 private:
  struct Seat {
    std::optional<ThreadId> member;
    std::uint64_t rounds = 0;  ///< For how many it has been taken.
  };
  static constexpr Cycles pause_cycles = 1000;

  std::uint64_t round() const { return arrivals_ / seats_.size(); }

  bool has_empty_seat(ThreadId thread) const {
    const auto own = seat_of_.find(thread);
    return own != seat_of_.end() && seats_[own->second].rounds == round();
  }

  void take_over_seat(ThreadId thread) {
    while (seats_[first_empty_].rounds != round()) ++first_empty_;
    if (const auto former = std::exchange(seats_[first_empty_].member, thread))
      seat_of_.erase(*former);
    seat_of_[thread] = first_empty_;
  }

  std::vector<Seat> seats_;
  std::unordered_map<ThreadId, std::uint32_t> seat_of_;
  std::uint32_t first_empty_ = 0;  // No seat before it is empty in this round.
  std::uint64_t arrivals_ = 0;
  std::uint64_t departures_ = 0;
};

}  // namespace subutai::guest
