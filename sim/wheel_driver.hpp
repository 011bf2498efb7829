#pragma once

#include <exception>
#include <functional>
#include <systemc>

#include "sim/clock.hpp"
#include "sim/wheel.hpp"

namespace subutai {

/// Lets the SystemC kernel drive the wheel from one process.
///
/// The wheel runs ahead of the kernel for a stretch of events, as temporal decoupling allows, and
/// then waits for the kernel to catch up. Modules therefore read the time from the wheel.
class WheelDriver : public sc_core::sc_module {
 public:
  WheelDriver(const sc_core::sc_module_name& name, Wheel& wheel, Clock clock);

  /// Simulates until the wheel is stopped or empty, or its next event is after cycle `last`.
  /// `between_stretches` runs after each `stretch` of events. Rethrows what an event threw.
  void run(Cycles last = never, std::function<void()> between_stretches = {},
           std::uint64_t stretch = stretch_events);

  static constexpr std::uint64_t stretch_events = 1 << 18;

 private:
  void run_stretch();

  Wheel& wheel_;
  Clock clock_;
  Cycles last_ = never;
  std::uint64_t stretch_ = stretch_events;
  std::function<void()> between_stretches_;
  std::exception_ptr error_;
  sc_core::sc_event resume_;
};

}  // namespace subutai
