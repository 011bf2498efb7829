#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

#include "sim/types.hpp"

namespace subutai {

/// A callback that its owner keeps and schedules again and again, so that scheduling never
/// allocates.
///
///     Event timer_ = Event::calling<&Core::expire>(this);
class Event {
 public:
  template <auto Method, class Owner>
  static Event calling(Owner* owner) {
    return Event([](void* self) { (static_cast<Owner*>(self)->*Method)(); }, owner);
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  bool scheduled() const { return due_ != never; }
  /// When it fires; `never` if it is not scheduled.
  Cycles due() const { return due_; }

 private:
  friend class Wheel;
  using Unchecked = boost::intrusive::link_mode<boost::intrusive::normal_link>;
  using NearHook = boost::intrusive::list_member_hook<Unchecked>;
  using FarHook =
      boost::intrusive::set_member_hook<Unchecked, boost::intrusive::optimize_size<true>>;

  Event(void (*callback)(void*), void* owner) : callback_(callback), owner_(owner) {}

  NearHook near_hook_;
  Cycles due_ = never;
  void (*callback_)(void*);
  void* owner_;
  FarHook far_hook_;
};

/// The one event queue of a simulation. Events fire by cycle and, within a cycle, in the order they
/// were scheduled: SystemC leaves that order open, and equal inputs must give equal results.
///
/// The next `horizon` cycles have a slot each; later events wait in a tree. Empty cycles cost
/// nothing.
class Wheel {
 public:
  Cycles now() const { return now_; }
  std::uint64_t events_fired() const { return events_fired_; }

  /// Fires `event` at `due` >= now(). An event that is already scheduled is moved.
  void schedule_at(Event& event, Cycles due) {
    // Both rare cases share one tail call, so that the common case needs to save no registers.
    if (event.scheduled() || due - now_ >= horizon) [[unlikely]] {
      return move(event, due);
    }
    event.due_ = due;
    put_in_slot(event);
  }
  void schedule_in(Event& event, Cycles delay) { schedule_at(event, now_ + delay); }

  /// Does nothing if `event` is not scheduled.
  void cancel(Event& event) {
    if (event.scheduled()) remove(event);
  }

  /// When the next event is due; `never` if there is none.
  Cycles next_due() const;

  /// Fires every event up to and including cycle `last`. Returns early after a call of stop(), or
  /// at the end of the cycle in which events_fired() reaches `event_limit`.
  void run(Cycles last = never, std::uint64_t event_limit = never);

  /// Moves to `cycle` <= next_due() without firing anything.
  void advance_to(Cycles cycle) {
    now_ = cycle;
    if (first_far_ - now_ < horizon) [[unlikely]] {
      bring_near();
    }
  }

  /// No further event fires until restart().
  void stop() { stopped_ = true; }
  void restart() { stopped_ = false; }
  bool stopped() const { return stopped_; }

 private:
  static constexpr Cycles horizon = 64 * 64;

  struct DueOf {
    using type = Cycles;
    Cycles operator()(const Event& event) const { return event.due_; }
  };
  using Slot = boost::intrusive::list<
      Event, boost::intrusive::member_hook<Event, Event::NearHook, &Event::near_hook_>,
      boost::intrusive::constant_time_size<false>>;
  using Tree = boost::intrusive::multiset<
      Event, boost::intrusive::member_hook<Event, Event::FarHook, &Event::far_hook_>,
      boost::intrusive::key_of_value<DueOf>>;

  void put_in_slot(Event& event) {
    const std::size_t slot = event.due_ % horizon;
    slots_[slot].push_back(event);
    used_slots_[slot / 64] |= std::uint64_t{1} << (slot % 64);
    used_groups_ |= std::uint64_t{1} << (slot / 64);
  }
  void move(Event& event, Cycles due);
  void bring_near();
  void remove(Event& event);
  void mark_empty(std::size_t slot);

  Cycles now_ = 0;
  Cycles first_far_ = never;
  std::uint64_t events_fired_ = 0;
  bool stopped_ = false;
  std::uint64_t used_groups_ = 0;
  std::array<std::uint64_t, horizon / 64> used_slots_{};
  std::array<Slot, horizon> slots_;
  Tree far_;
};

}  // namespace subutai
