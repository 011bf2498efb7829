#pragma once

#include <ctime>

#include "sim/clock.hpp"
#include "sw_stack/kernel/kernel.hpp"

namespace subutai::guest {

class Task;

/// A time or a duration. Its largest value stands for every later one.
using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds nanoseconds_per_second = 1'000'000'000;

/// A `timespec` or a `timeval`, as the program has it.
template <Nanoseconds Unit>
struct SplitTime {
  std::int64_t seconds = 0;
  std::int64_t fraction = 0;

  static SplitTime of(Nanoseconds time) {
    return {time / nanoseconds_per_second, time % nanoseconds_per_second / Unit};
  }
  bool is_valid() const {
    return seconds >= 0 && fraction >= 0 && fraction < nanoseconds_per_second / Unit;
  }
  /// It must be valid.
  Nanoseconds nanoseconds() const {
    if (seconds >= INT64_MAX / nanoseconds_per_second) return INT64_MAX;
    return seconds * nanoseconds_per_second + fraction * Unit;
  }
};
using TimeInNanoseconds = SplitTime<1>;
using TimeInMicroseconds = SplitTime<1000>;

/// Reads a `timespec`. Throws SystemCallError.
Nanoseconds read_time(const Task& task, Address address);

/// The clocks that follow simulated time. The calendar starts at the same moment in every run.
class Clocks {
 public:
  explicit Clocks(const Kernel& kernel) : machine_(kernel.machine()) {}

  /// Whether that clock is one of these. Those of CPU time are not.
  static bool has(int clock);

  Cycles now() const { return machine_.cores.front()->now(); }
  Nanoseconds read(int clock) const;
  Nanoseconds length_of(Cycles cycles) const;

  // These round up, so that no wait ends early. They return `never` for a time beyond any run.
  /// The first cycle at which the clock shows that time.
  Cycles when(int clock, Nanoseconds time) const;
  Cycles after(Nanoseconds duration) const;
  Cycles cycles_in(Nanoseconds duration) const;

 private:
  const Machine& machine_;
};

}  // namespace subutai::guest
