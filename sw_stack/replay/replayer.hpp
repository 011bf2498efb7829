#pragma once

#include "sw_stack/replay/application.hpp"

namespace subutai::guest {

/// What a thread's current call is waiting for.
struct Obstacle {
  enum class Kind : std::uint8_t {
    None,
    Mutex,
    Barrier,
    Signal,
    Variable,
    Readers,
    Writer,
    Permit,
    Thread,
    Turn,
    PermitTurn,
    AddedLock,
    Handle
  };

  Kind kind = Kind::None;
  std::uint32_t subject = 0;  ///< An object, or a thread's number.
  std::uint64_t rank = 0;     ///< For the two kinds of turn.
};

/// The program of one guest thread: it turns a trace thread's events into instructions and calls.
///
/// A wait on a condition or a semaphore may return with another trace thread than it began with,
/// so nothing that belongs to the trace thread may be kept in a local variable across one.
class Replayer {
 public:
  /// `position` is the thread's in Trace::threads.
  Replayer(Application& application, std::size_t position, Kernel& kernel, const GuestParams& params,
           ReplayStats& stats);

  void run();

  const Application& application() const { return app_; }
  const Thread& thread() const { return own_thread_; }
  const TraceThread& trace_thread() const { return *traced_; }
  /// The thread that runs its events now: another one, inside a delegated section.
  const Thread& actor() const { return *actor_; }
  const Obstacle& obstacle() const { return waits_in_vain() ? open_wait_ : obstacle_; }
  /// Inside a wait whose predicate is false. It may be awake, but will wait again.
  bool waits_in_vain() const {
    return open_wait_.kind != Obstacle::Kind::None && !predicate_holds();
  }
  /// The terms of the wait that it is in, and whether its predicate holds by the replay's own
  /// bookkeeping.
  const traces::Wait& wait() const { return app_.trace.waits[traced_->wait]; }
  bool predicate_holds() const;
  /// "file:line" of the current event.
  std::string place() const;

 private:
  // Events, in replayer.cpp.
  void replay(traces::Event event);
  void dispatch(traces::Event event);
  void record(traces::Event event);
  void compute(Cycles recorded);
  void access_memory(traces::Event event);
  void add(ObjectIndex variable, std::int64_t amount);
  void create_or_join(traces::Event event);
  void pass_mark(ObjectIndex mark);

  // Critical sections, in sections.cpp.
  void lock(traces::Acquisition section);
  void rw_lock(traces::Acquisition section, bool exclusive);
  bool acquire(ObjectIndex mutex);
  void delegate_section(traces::Event lock);
  void delegate(ObjectIndex mutex, const auto& body);
  void await_turn(traces::Acquisition section, bool exclusive = true);
  bool must_stall(traces::Acquisition section) const;
  void retake_in_turn(traces::Acquisition section);
  void yield_to_added_locks(ObjectIndex mutex);
  void end_section(ObjectIndex lock);
  void publish_without_mutex(const SignalMark& mark);
  void touch_shared_lines(ObjectIndex mutex);

  // Conditions and semaphores, in waits.cpp.
  void follow_marks();
  void cond_wait(ObjectIndex condition, std::size_t wait);
  bool test_predicate();
  void wait_once(ObjectIndex condition, Word sequence);
  void sem_wait(traces::Acquisition wait);
  bool wait_for_own_permit(ObjectIndex semaphore, PermitOrder& order);
  bool trade_places_with_one_of(auto&& waiters);

  void blocked_by(const Obstacle& obstacle, const auto& call) {
    obstacle_ = obstacle;
    call();
    obstacle_ = {};
  }
  /// Sleeps until the replay's own rules let the thread go on.
  void stall(const Obstacle& obstacle);

  Application& app_;
  Thread& own_thread_;
  Thread* actor_;
  Kernel& kernel_;
  const GuestParams& params_;
  ReplayStats& stats_;
  TraceThread* traced_;
  Obstacle obstacle_;
  Obstacle open_wait_;
  bool call_queued_ = false;

  struct PassedMark {
    ObjectIndex mark = 0;
    Cycles time = 0;
    std::uint64_t misses = 0;
  };
  std::optional<PassedMark> last_mark_;
};

}  // namespace subutai::guest
