// The mesh against BookSim 2. docs/model/accuracy.md says how the reference was measured.

#include <gtest/gtest.h>

#include <cmath>

#include "noc/traffic.hpp"
#include "tests/support/scratch.hpp"

namespace subutai::noc {
namespace {

/// A latency curve of tests/golden/noc_reference.csv: seven stable loads, then a saturated one.
struct Curve {
  std::string_view pattern;
  std::uint32_t flits;
  double saturation;
  std::array<double, 7> standard_error_percent;
};

constexpr std::size_t points_per_curve = 8;
constexpr std::array<Curve, 8> curves{{
    {"uniform", 3, 0.375, {0.4, 0.1, 0.2, 0.2, 0.4, 1.7, 2.8}},
    {"uniform", 18, 0.285, {0.3, 0.3, 0.3, 0.4, 0.9, 2.7, 5.4}},
    {"transpose", 3, 1.0 / 7, {0.4, 0.3, 0.1, 0.2, 0.4, 1.1, 3.4}},
    {"transpose", 18, 1.0 / 7, {0.5, 0.4, 0.6, 0.6, 1.4, 2.6, 4.1}},
    {"bitcomp", 3, 0.227, {0.3, 0.2, 0.2, 0.3, 0.5, 1.5, 6.2}},
    {"bitcomp", 18, 0.195, {0.5, 0.3, 0.3, 0.7, 1.5, 2.1, 5.7}},
    {"hotspot", 3, 1.0 / 64, {0.8, 0.3, 0.3, 0.5, 0.9, 2.5, 5.2}},
    {"hotspot", 18, 1.0 / 64, {0.5, 0.4, 1.1, 2.1, 3.5, 5.5, 17.1}},
}};

struct ReferenceRow {
  std::string pattern;
  std::uint32_t flits = 0;
  double offered = 0;
  double packet_latency = 0;
  double network_latency = 0;
  double hops = 0;
  double accepted = 0;
  bool saturated = false;
};

ReferenceRow reference_row(std::size_t number) {
  std::istringstream file(test::read_file(test::source_file("tests/golden/noc_reference.csv")));
  std::string line;
  for (std::size_t read = 0; read < number + 2; ++read) std::getline(file, line);
  std::ranges::replace(line, ',', ' ');
  ReferenceRow row;
  std::istringstream(line) >> row.pattern >> row.flits >> row.offered >> row.packet_latency >>
      row.network_latency >> row.hops >> row.accepted >> row.saturated;
  return row;
}

/// Measures about 200,000 packets.
TrafficResult measure(const Curve& curve, double rate) {
  const auto cycles = static_cast<Cycles>(200'000 * curve.flits / (64 * rate));
  return run_traffic({}, {pattern_named(curve.pattern), rate, curve.flits, cycles});
}

std::string name_of(const Curve& curve) { return fmt::format("{}_{}", curve.pattern, curve.flits); }

class ReferencePoint : public testing::TestWithParam<std::size_t> {};

TEST_P(ReferencePoint, IsMetWithinThreePercentOrThreeStandardErrors) {
  const Curve& curve = curves.at(GetParam() / points_per_curve);
  const ReferenceRow row = reference_row(GetParam());
  ASSERT_EQ(fmt::format("{}_{}", row.pattern, row.flits), name_of(curve));
  const TrafficResult result = measure(curve, row.offered);
  fmt::print("{} at {} ({:.0f}% of saturation): latency {:.2f}, BookSim {:.2f}, {:+.2f}%\n",
             name_of(curve), row.offered, 100 * row.offered / curve.saturation,
             result.avg_packet_latency, row.packet_latency,
             100 * (result.avg_packet_latency / row.packet_latency - 1));

  EXPECT_EQ(result.saturated, row.saturated);
  EXPECT_NEAR(result.accepted_flits_per_node_cycle, row.accepted, 0.03 * row.accepted);
  if (row.saturated) return;  // Latency then depends on the length of the run.

  const double error =
      std::hypot(curve.standard_error_percent.at(GetParam() % points_per_curve) / 100,
                 result.latency_standard_error / result.avg_packet_latency);
  const double allowed = std::max(0.03, 3 * error);
  EXPECT_NEAR(result.avg_packet_latency, row.packet_latency, allowed * row.packet_latency);
  EXPECT_NEAR(result.avg_network_latency, row.network_latency, allowed * row.network_latency);
  EXPECT_NEAR(result.avg_hops, row.hops, 0.03 * row.hops);
}

INSTANTIATE_TEST_SUITE_P(BookSim, ReferencePoint,
                         testing::Range<std::size_t>(0, curves.size() * points_per_curve),
                         [](const auto& point) {
                           return fmt::format("{}_load_{}",
                                              name_of(curves.at(point.param / points_per_curve)),
                                              point.param % points_per_curve + 1);
                         });

class Saturation : public testing::TestWithParam<std::size_t> {
 protected:
  static bool saturated_at(double share_of_reference) {
    const Curve& curve = curves.at(GetParam());
    return measure(curve, share_of_reference * curve.saturation).saturated;
  }
};

TEST_P(Saturation, HasNotBegunFivePercentBelowTheReference) { EXPECT_FALSE(saturated_at(0.95)); }
TEST_P(Saturation, HasBegunFivePercentAboveTheReference) { EXPECT_TRUE(saturated_at(1.05)); }

INSTANTIATE_TEST_SUITE_P(BookSim, Saturation, testing::Range<std::size_t>(0, curves.size()),
                         [](const auto& curve) { return name_of(curves.at(curve.param)); });

}  // namespace
}  // namespace subutai::noc
