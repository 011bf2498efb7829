#include "sim/wheel.hpp"

#include <bit>

#include "sim/errors.hpp"

namespace subutai {

void Wheel::move(Event& event, Cycles due) {
  cancel(event);
  event.due_ = due;
  if (due - now_ < horizon) return put_in_slot(event);
  ensure(due > now_ && due != never, "an event was scheduled outside of time");
  far_.insert(event);
  first_far_ = far_.begin()->due_;
}

void Wheel::remove(Event& event) {
  if (event.due_ - now_ < horizon) {
    const std::size_t slot = event.due_ % horizon;
    slots_[slot].erase(Slot::s_iterator_to(event));
    if (slots_[slot].empty()) mark_empty(slot);
  } else {
    far_.erase(Tree::s_iterator_to(event));
    first_far_ = far_.empty() ? never : far_.begin()->due_;
  }
  event.due_ = never;
}

void Wheel::mark_empty(std::size_t slot) {
  used_slots_[slot / 64] &= ~(std::uint64_t{1} << (slot % 64));
  if (used_slots_[slot / 64] == 0) used_groups_ &= ~(std::uint64_t{1} << (slot / 64));
}

Cycles Wheel::next_due() const {
  const std::size_t slot = now_ % horizon;
  if (const std::uint64_t soon = used_slots_[slot / 64] >> (slot % 64); soon != 0) {
    return now_ + std::countr_zero(soon);
  }
  if (used_groups_ == 0) return first_far_;
  const auto next_group = static_cast<int>(slot / 64 + 1);
  const std::size_t group =
      (next_group + std::countr_zero(std::rotr(used_groups_, next_group))) % 64;
  return now_ + (group * 64 + std::countr_zero(used_slots_[group]) - slot) % horizon;
}

// A far event moves to its slot as soon as its cycle is within the horizon. No later call can have
// used that slot yet, so the events of a cycle stay in the order of their scheduling.
[[gnu::noinline]] void Wheel::bring_near() {
  while (first_far_ - now_ < horizon) {
    put_in_slot(*far_.begin());
    far_.erase(far_.begin());
    first_far_ = far_.empty() ? never : far_.begin()->due_;
  }
}

void Wheel::run(Cycles last, std::uint64_t event_limit) {
  while (!stopped_ && events_fired_ < event_limit) {
    const Cycles due = next_due();
    if (due > last || due == never) return;
    advance_to(due);
    Slot& slot = slots_[due % horizon];
    do {
      Event& event = slot.front();
      slot.pop_front();
      event.due_ = never;
      ++events_fired_;
      event.callback_(event.owner_);
    } while (!slot.empty() && !stopped_);
    if (slot.empty()) mark_empty(due % horizon);
  }
}

}  // namespace subutai
