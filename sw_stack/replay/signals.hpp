#pragma once

#include <span>
#include <vector>

#include "sw_stack/replay/trace_thread.hpp"

namespace subutai::guest {

/// A point in a sender's events at which the replay must note something about a recorded signal.
struct SignalMark {
  enum class Kind : std::uint8_t {
    PublishAtUnlock,
    PublishWithoutMutex,
    PublishAtSignal,
    Send,
    Meet
  };

  std::uint64_t step = 0;  ///< It comes just before the sender's event of this number, from 0.
  Kind kind{};
  std::uint32_t subject = 0;  ///< A signal for Send, a wait for Meet, else a publication.
  traces::ObjectIndex mutex = 0;
};

/// The state of the signals that recorded waits name.
///
/// A trace has no predicates, so a signal's *publication* stands in for the one that the real
/// program changed. A signal has one publication for each mutex that its waiters use.
class RecordedSignals {
 public:
  explicit RecordedSignals(const traces::Trace& trace);

  /// In order of step. `thread` is a position in Trace::threads.
  std::span<const SignalMark> marks_of(std::size_t thread) const { return marks_[thread]; }
  /// The next of the marks that come before the thread's current event, or null.
  const SignalMark* take_mark(const TraceThread& thread) {
    std::span<const SignalMark>& left = marks_left_[thread.position];
    if (left.empty() || left.front().step != thread.step) return nullptr;
    return &std::exchange(left, left.subspan(1)).front();
  }

  bool is_awaited(std::uint32_t publication) const {
    return !signals_[publications_[publication].signal].waiters.empty();
  }
  void publish(std::uint32_t publication) { publications_[publication].published = true; }
  void mark_sent(std::uint32_t signal);
  // Around each cond_signal of the trace.
  void begin_signal(traces::ObjectIndex condition) { ++conditions_[condition].signals_begun; }
  void end_signal(traces::ObjectIndex condition) { ++conditions_[condition].signals_ended; }

  // `wait` is an index into Trace::waits.
  bool published(std::size_t wait) const { return publications_[publication_of_[wait]].published; }
  bool sent(std::size_t wait) const { return signals_[signal_of(wait)].sent; }
  bool is_broadcast(std::size_t wait) const { return signals_[signal_of(wait)].broadcast; }

  /// Whether the wait is at a barrier that is made of a condition. Its signal then has no marks but
  /// Meet, and is sent by whichever of its waiters and its sender comes last.
  bool is_meeting(std::size_t wait) const { return signals_[signal_of(wait)].is_meeting; }
  /// True for the last to come, which must broadcast.
  bool arrive(std::size_t wait);

  // Around the back end's wait. enter_wait() returns a ticket.
  std::uint64_t enter_wait(TraceThread& waiter);
  static void leave_wait(TraceThread& waiter) { waiter.list_hook.unlink(); }
  /// Those inside a wait whose cond_signal has been sent. At least as many waiters are awake.
  TraceThreadList& owed_waiters(traces::ObjectIndex condition) {
    return conditions_[condition].owed;
  }
  /// Whether a thread that woke before its own signal must pass the wake-up on.
  bool may_have_taken_wakeup(traces::ObjectIndex condition, std::uint64_t ticket) const;

  // From the request for a lock that the replay adds until the publication under it.
  void begin_added_lock(traces::ObjectIndex mutex) { added_locks_.push_back(mutex); }
  void end_added_lock(traces::ObjectIndex mutex);
  bool has_added_lock(traces::ObjectIndex mutex) const {
    return !added_locks_.empty() && std::ranges::count(added_locks_, mutex) > 0;
  }
  /// Lists a thread that is about to stall until an added lock has ended.
  void expect_after_added_lock(TraceThread& thread) { after_added_lock_.push_back(thread); }

 private:
  struct Signal {
    traces::ObjectIndex condition = 0;
    bool broadcast = false;
    bool sent = false;
    bool is_meeting = false;
    std::uint32_t absent = 1;  // Of its sender and its waiters, those yet to come to the meeting.
    TraceThreadList waiters{};
  };
  struct Publication {
    std::uint32_t signal = 0;
    traces::ObjectIndex mutex = 0;
    bool published = false;
  };
  struct ConditionState {
    std::uint64_t signals_begun = 0;
    std::uint64_t signals_ended = 0;
    TraceThreadList owed;
  };
  struct Planner;

  std::uint32_t signal_of(std::size_t wait) const {
    return publications_[publication_of_[wait]].signal;
  }

  std::vector<Signal> signals_;
  std::vector<Publication> publications_;
  std::vector<std::uint32_t> publication_of_;
  std::vector<std::vector<SignalMark>> marks_;
  std::vector<std::span<const SignalMark>> marks_left_;
  std::vector<ConditionState> conditions_;  // By object.
  std::vector<traces::ObjectIndex> added_locks_;
  TraceThreadList after_added_lock_;
};

}  // namespace subutai::guest
