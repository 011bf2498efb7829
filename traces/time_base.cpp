#include "traces/time_base.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "sim/types.hpp"

namespace subutai::traces {

const TimeBase calibrated_nanoseconds{TimeUnit::HostNanoseconds, 7};
const TimeBase calibrated_instructions{TimeUnit::HostInstructions, 1.5};

std::uint64_t TimeBase::to_cycles(std::uint64_t compute) const {
  if (cycles_per_unit == 1) return compute;
  const double cycles = std::round(static_cast<double>(compute) * cycles_per_unit);
  return cycles < 0x1p64 ? static_cast<std::uint64_t>(cycles) : ~std::uint64_t{0};
}

std::string_view unit_name(TimeUnit unit) {
  static constexpr std::array<std::string_view, 3> names{"cycles", "host nanoseconds",
                                                         "host instructions"};
  return names[index(unit)];
}

std::string describe(const TimeBase& base) {
  if (base.unit == TimeUnit::Cycles) return std::string(unit_name(base.unit));
  return fmt::format("{}, {} cycle{} each", unit_name(base.unit), base.cycles_per_unit,
                     base.cycles_per_unit == 1 ? "" : "s");
}

std::optional<TimeBase> parse_time_base(std::string_view text) {
  if (text == unit_name(TimeUnit::Cycles)) return TimeBase{};
  for (const TimeUnit unit : {TimeUnit::HostNanoseconds, TimeUnit::HostInstructions}) {
    const std::string start = fmt::format("{}, ", unit_name(unit));
    if (!text.starts_with(start)) continue;
    double factor = 0;
    const char* const end = text.data() + text.size();
    const std::string_view rest(std::from_chars(text.data() + start.size(), end, factor).ptr, end);
    if ((rest == " cycles each" || rest == " cycle each") && factor > 0 &&
        factor <= TimeBase::most_cycles_per_unit) {
      return TimeBase{unit, factor};
    }
  }
  return std::nullopt;
}

}  // namespace subutai::traces
