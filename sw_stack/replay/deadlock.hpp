#pragma once

#include <deque>
#include <string>

#include "sw_stack/replay/replayer.hpp"

namespace subutai::guest {

/// Whether no unfinished thread can ever go on, judged by the shim's ledger. Timers, retries and
/// background traffic keep the wheel turning, so an empty wheel is not the only sign of a deadlock.
/// `quiet_cycles` have passed since any thread finished an event.
bool is_deadlocked(const std::deque<Replayer>& replayers, Cycles quiet_cycles);

/// One line for each waiting thread, or run of threads alike: what it waits for, and who has that.
std::string describe_waiting_threads(const std::deque<Replayer>& replayers);

/// A line to end the report with, if the trace is a recording that lacks ranks which the replay
/// needs. Otherwise empty.
std::string doubt_about_deadlock(const traces::Trace& trace);

}  // namespace subutai::guest
