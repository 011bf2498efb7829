#pragma once

#include <memory>
#include <ranges>

#include "sw_stack/replay/trace_thread.hpp"

namespace subutai::guest {

/// Who may have each permit of a recorded semaphore. The wait of rank K is *due* once the
/// semaphore has had K + 1 permits, so no thread can use up a permit that an earlier wait needs.
///
/// Threads wait in the real semaphore, which gives its permits to whomever it likes. Between them,
/// its permits and those set aside are always as many as the waits that are due.
class PermitOrder {
 public:
  explicit PermitOrder(std::uint64_t first_permits) : permits_(first_permits) {}

  bool is_due(const TraceThread& waiter) const { return waiter.permit < permits_; }
  /// Just before the real post. Ends the stall of the wait that it makes due.
  void note_post();

  // Around the real wait.
  void enter(TraceThread& waiter) { inside_.insert(waiter); }
  static void leave(TraceThread& waiter) { waiter.set_hook.unlink(); }
  auto due_inside() {
    return inside_ | std::views::take_while([this](auto& waiter) { return is_due(waiter); });
  }

  /// Keeps a permit for a due wait whose thread has not come yet.
  void set_aside() { ++set_aside_; }
  bool has_set_aside() const { return set_aside_ > 0; }
  void take_set_aside() { --set_aside_; }

  /// Lists a thread that is about to stall until its wait is due.
  void expect(TraceThread& waiter) { stalled_.insert(waiter); }

 private:
  struct RankOf {
    using type = std::uint64_t;  // NOLINT(readability-identifier-naming): Boost's name.
    type operator()(const TraceThread& waiter) const { return waiter.permit; }
  };
  using ByRank = boost::intrusive::set<
      TraceThread, boost::intrusive::constant_time_size<false>,
      boost::intrusive::key_of_value<RankOf>,
      boost::intrusive::member_hook<TraceThread, decltype(TraceThread::set_hook),
                                    &TraceThread::set_hook>>;

  std::uint64_t permits_;  // The first ones and all posts.
  std::uint64_t set_aside_ = 0;
  ByRank inside_, stalled_;
};

/// By object. Null unless it is a semaphore whose waits all have ranks, and need them: one that
/// only serves as a lock, around sections that cannot block, is safe in any order.
std::vector<std::unique_ptr<PermitOrder>> make_permit_orders(const traces::Trace& trace);

}  // namespace subutai::guest
