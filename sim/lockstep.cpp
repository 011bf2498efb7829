#include "sim/lockstep.hpp"

#include "sim/errors.hpp"

namespace subutai {
namespace {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

// Call this only once the simulation runs: asking fixes the resolution, which the user may still
// set.
Wide ticks_per_second() {
  static const Wide ticks = sc_time(1, sc_core::SC_SEC).value();
  return ticks;
}

Wide hertz(Clock clock) { return Wide{clock.mhz} * 1'000'000; }

}  // namespace

Lockstep::Lockstep(const sc_core::sc_module_name& name, Clock clock)
    : sc_module(name), clock_(clock) {
#if SC_VERSION_MAJOR < 3
  SC_HAS_PROCESS(Lockstep);
#endif
  SC_METHOD(fire_due_events);
  sensitive << due_;
}

void Lockstep::start_of_simulation() {
  if (ticks_per_second() < hertz(clock_)) {
    throw InputError("{}: SystemC's time resolution, {}, is longer than a cycle at {} MHz", name(),
                     sc_core::sc_get_time_resolution().to_string(), clock_.mhz);
  }
}

// An edge between two ticks of the kernel is put on the later one.
sc_time Lockstep::time_of(Cycles cycle) const {
  const Wide ticks = (cycle * ticks_per_second() + hertz(clock_) - 1) / hertz(clock_);
  return sc_time::from_value(static_cast<std::uint64_t>(std::min<Wide>(ticks, never)));
}

Cycles Lockstep::present_cycle() const {
  return static_cast<Cycles>(sc_time_stamp().value() * hertz(clock_) / ticks_per_second());
}

Cycles Lockstep::edge_after(const sc_time& delay) const {
  const sc_time time = sc_time_stamp() + delay;
  const auto last = static_cast<Cycles>(time.value() * hertz(clock_) / ticks_per_second());
  return time_of(last) == time ? last : last + 1;
}

void Lockstep::wait_until(Cycles cycle) const {
  if (time_of(cycle) > sc_time_stamp()) sc_core::wait(time_of(cycle) - sc_time_stamp());
}

void Lockstep::fire_due_events() {
  for (wheel_.run(present_cycle()); wheel_.stopped(); wheel_.run(present_cycle())) {
    wheel_.restart();
    if (when_stopped) when_stopped();
  }
  wake_for_next_event();
}

void Lockstep::wake_for_next_event() {
  const Cycles due = wheel_.next_due();
  if (due == never || time_of(due) == sc_core::sc_max_time()) return;
  due_.notify(std::max(time_of(due), sc_time_stamp()) - sc_time_stamp());
}

}  // namespace subutai
