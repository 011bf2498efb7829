#include "sim/wheel_driver.hpp"

#include <utility>

namespace subutai {

WheelDriver::WheelDriver(const sc_core::sc_module_name& name, Wheel& wheel, Clock clock)
    : sc_module(name), wheel_(wheel), clock_(clock) {
#if SC_VERSION_MAJOR < 3
  SC_HAS_PROCESS(WheelDriver);
#endif
  SC_METHOD(run_stretch);
  sensitive << resume_;
  dont_initialize();
}

void WheelDriver::run(Cycles last, std::function<void()> between_stretches, std::uint64_t stretch) {
  stretch_ = stretch;
  last_ = last;
  between_stretches_ = std::move(between_stretches);
  resume_.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void WheelDriver::run_stretch() {
  try {
    wheel_.run(last_, wheel_.events_fired() + stretch_);
    const Cycles due = wheel_.next_due();
    if (wheel_.stopped() || due == never || due > last_) return;
    if (between_stretches_) between_stretches_();
    // The kernel's default resolution is one picosecond.
    const auto wheel_time = sc_core::sc_time::from_value(clock_.to_ps(wheel_.now()));
    resume_.notify(wheel_time - sc_core::sc_time_stamp());
  } catch (...) {
    // The error is kept for run(), because the kernel would turn it into a report and lose its
    // type.
    error_ = std::current_exception();
  }
}

}  // namespace subutai
