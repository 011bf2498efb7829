#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace subutai::traces {

/// What the number of a `compute` counts. A recording counts what the host can measure.
enum class TimeUnit : std::uint8_t { Cycles, HostNanoseconds, HostInstructions };

/// How a trace's `compute` becomes cycles of a simulated core.
struct TimeBase {
  static constexpr std::uint32_t most_cycles_per_unit = 1'000'000;

  TimeUnit unit = TimeUnit::Cycles;
  double cycles_per_unit = 1;

  /// Rounded, and at most 2^64 - 1.
  std::uint64_t to_cycles(std::uint64_t compute) const;

  friend bool operator==(const TimeBase&, const TimeBase&) = default;
};

/// Those of new recordings. docs/guide/recording.md says how the factors were measured.
extern const TimeBase calibrated_nanoseconds;
extern const TimeBase calibrated_instructions;
/// That of a recording whose header names none.
inline constexpr TimeBase unscaled_recording{TimeUnit::HostNanoseconds, 1};

/// Such as "host nanoseconds".
std::string_view unit_name(TimeUnit unit);
/// As a header has it: "cycles", or for example "host nanoseconds, 8 cycles each".
std::string describe(const TimeBase& base);
/// The reverse of describe(). Empty for any other text.
std::optional<TimeBase> parse_time_base(std::string_view text);

}  // namespace subutai::traces
