#include "platform/results/figures.hpp"

#include <cmath>

namespace subutai::platform {

double rounded(double value) { return std::round(value * 1000) / 1000; }

double share(std::uint64_t part, std::uint64_t whole) {
  return whole == 0
             ? 0
             : std::round(1e6 * static_cast<double>(part) / static_cast<double>(whole)) / 1e6;
}

Json describe_latencies(const Histogram& cycles, Clock clock) {
  return {{"count", cycles.count()},
          {"mean_ns", rounded(cycles.mean() * 1000 / clock.mhz)},
          {"p50_ns", clock.to_ns(cycles.percentile(50))},
          {"p99_ns", clock.to_ns(cycles.percentile(99))},
          {"max_ns", clock.to_ns(cycles.max())}};
}

Json with_counters(Json json, std::span<const CounterInfo> counters,
                   std::span<const std::uint64_t> values, Clock clock) {
  json.get_ref<Json::object_t&>().reserve(json.size() + counters.size());
  for (std::size_t position = 0; position < counters.size(); ++position) {
    const CounterInfo& counter = counters[position];
    json[std::string(counter.key)] =
        counter.kind == CounterKind::Duration ? clock.to_ns(values[position]) : values[position];
  }
  return json;
}

}  // namespace subutai::platform
