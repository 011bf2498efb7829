#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <optional>
#include <vector>

#include "sw_stack/kernel/scheduler.hpp"
#include "traces/walk.hpp"

namespace subutai::guest {

class Replayer;

/// A thread of the trace, and how far its replay has come. It is kept apart from the guest thread
/// that runs it, since two waiters may trade places: see docs/model/replay.md.
struct TraceThread {
  TraceThread(const traces::Trace& trace, std::size_t thread_position)
      : position(thread_position),
        program(trace.threads[position].program),
        cursor(trace.programs[program]) {}

  std::size_t position;  ///< In Trace::threads.
  std::uint32_t program;
  traces::Cursor cursor;
  std::uint64_t step = 0;  ///< How many events it has finished.
  Replayer* runner = nullptr;
  /// Only threads of one pool trade places. None if it depends on where it runs.
  std::optional<std::uint32_t> pool;
  std::vector<traces::Acquisition> held;  ///< Its locks, in the order taken.

  // The call that it is in.
  Cycles call_begin = 0;
  Cycles call_stalled = 0;
  std::size_t wait = 0;      ///< Of a cond_wait: an index into Trace::waits.
  std::uint64_t permit = 0;  ///< Of a sem_wait: its rank.
  /// Of a cond_broadcast that opens a barrier: one of the waits that it ended.
  std::optional<std::size_t> meeting;

  /// Sleeps at no cost, on the guest thread `actor`, until resume().
  void stall(Thread& actor) {
    stalled_ = &actor;
    actor.scheduler().block(WaitReason::Workload);
  }
  void resume() {
    if (Thread* actor = std::exchange(stalled_, nullptr))
      actor->scheduler().wake(*actor, WaitReason::Workload);
  }
  bool is_stalled() const { return stalled_ != nullptr; }

  using Unlinking = boost::intrusive::link_mode<boost::intrusive::auto_unlink>;
  boost::intrusive::list_member_hook<Unlinking> list_hook;
  boost::intrusive::set_member_hook<Unlinking> set_hook;

 private:
  Thread* stalled_ = nullptr;
};

/// A thread is in one of these at a time.
using TraceThreadList = boost::intrusive::list<
    TraceThread, boost::intrusive::constant_time_size<false>,
    boost::intrusive::member_hook<TraceThread, decltype(TraceThread::list_hook),
                                  &TraceThread::list_hook>>;

}  // namespace subutai::guest
