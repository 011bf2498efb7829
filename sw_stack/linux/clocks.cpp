#include "sw_stack/linux/clocks.hpp"

#include <cerrno>

#include "sw_stack/linux/address_space.hpp"
#include "sw_stack/linux/system_calls.hpp"
#include "sw_stack/linux/task.hpp"

namespace subutai::guest {
namespace {

/// What the clock shows at cycle 0. The calendar starts on 1 January 2025, UTC.
Nanoseconds origin_of(int clock) {
  const bool is_calendar =
      clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
  return is_calendar ? 1'735'689'600 * nanoseconds_per_second : 0;
}

}  // namespace

Nanoseconds read_time(const Task& task, Address address) {
  const auto time = task.memory().get<TimeInNanoseconds>(address);
  require_or(EINVAL, time.is_valid());
  return time.nanoseconds();
}

bool Clocks::has(int clock) {
  return origin_of(clock) != 0 || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
         clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME;
}

Nanoseconds Clocks::read(int clock) const { return origin_of(clock) + length_of(now()); }

Nanoseconds Clocks::length_of(Cycles cycles) const {
  return static_cast<Nanoseconds>(std::min<std::uint64_t>(machine_.clock.to_ns(cycles), INT64_MAX));
}

Cycles Clocks::when(int clock, Nanoseconds time) const {
  return time <= origin_of(clock) ? 0 : cycles_in(time - origin_of(clock));
}

Cycles Clocks::after(Nanoseconds duration) const {
  const Cycles cycles = cycles_in(duration);
  return cycles == never ? never : now() + cycles;
}

Cycles Clocks::cycles_in(Nanoseconds duration) const {
  constexpr Cycles beyond_any_run = Cycles{1} << 62;
  const Wide cycles = (static_cast<Wide>(duration) * machine_.clock.mhz + 999) / 1000;
  return cycles >= beyond_any_run ? never : static_cast<Cycles>(cycles);
}

}  // namespace subutai::guest
