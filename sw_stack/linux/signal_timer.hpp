#pragma once

#include <ctime>

#include "sw_stack/kernel/timer.hpp"
#include "sw_stack/linux/signals.hpp"

namespace subutai::guest {

/// A timer that sends a signal, once or again and again: that of `alarm` and `setitimer`, or one
/// from `timer_create`.
struct SignalTimer {
  Timer timer;
  Cycles period = 0;  ///< 0 if it expires once.
  bool in_use = false;
  int clock = CLOCK_MONOTONIC;
  SignalInfo info{};       ///< With the number 0, it sends nothing.
  Task* target = nullptr;  ///< Null for the process.
};

/// The first is that of `alarm`. The others are known to the program by their place.
using SignalTimers = std::array<SignalTimer, 64>;

}  // namespace subutai::guest
