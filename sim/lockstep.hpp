#pragma once

#include <functional>
#include <systemc>

#include "sim/clock.hpp"
#include "sim/wheel.hpp"

namespace subutai {

/// Drives a wheel inside someone else's simulation: each event fires at its own SystemC time, so
/// the wheel is never ahead of another process or of the limit of an sc_start(). That costs a
/// kernel activation for each busy cycle, which WheelDriver saves by running ahead.
class Lockstep : public sc_core::sc_module {
 public:
  Lockstep(const sc_core::sc_module_name& name, Clock clock);

  Wheel& wheel() { return wheel_; }

  /// The only way for a SystemC process to call a model or to schedule on the wheel: `action` sees
  /// the present cycle, and what it schedules will fire. It must not wait.
  void enter(const auto& action) {
    wheel_.advance_to(std::min(present_cycle(), wheel_.next_due()));
    action();
    wake_for_next_event();
  }

  /// Called between two events, after one has called Wheel::stop(). The wheel then goes on.
  std::function<void()> when_stopped;

  sc_core::sc_time time_of(Cycles cycle) const;
  /// The first clock edge that is not before `delay` from now.
  Cycles edge_after(const sc_core::sc_time& delay = sc_core::SC_ZERO_TIME) const;
  /// Suspends the calling SC_THREAD until that cycle.
  void wait_until(Cycles cycle) const;

 private:
  void start_of_simulation() override;
  Cycles present_cycle() const;
  void fire_due_events();
  void wake_for_next_event();

  Clock clock_;
  Wheel wheel_;
  sc_core::sc_event due_;
};

}  // namespace subutai
