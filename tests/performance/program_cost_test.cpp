// Guards the speed of executed programs by counting, as cost_test.cpp does for traces.

#include <gtest/gtest.h>

#include "tests/support/allocations.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

/// The results, with what the run allocated.
Json execute(guest::Invocation invocation, const Settings& settings) {
  invocation.program = SUBUTAI_GUEST_DIR "/" + invocation.program;
  const platform::Application application = std::move(invocation);
  const platform::Config config = platform::load_config({}, settings);
  const auto work = [&](const auto& /*progress*/) {
    allocations = allocated_bytes = 0;
    Json results =
        platform::simulate(config, std::span(&application, 1),
                           {.per_tile = false, .visibility = platform::Visibility::Unseen});
    results["allocations"] = allocations;
    results["bytes"] = allocated_bytes;
    return results;
  };
  Json results = platform::run_in_child_processes({{"", work}}).front();
  EXPECT_EQ(results.at("applications").at(0).at("exit_status"), 0);
  return results;
}

Json stencil(int threads, int side, int sweeps, const Settings& settings) {
  return execute(
      {"static_stencil", {std::to_string(threads), std::to_string(side), std::to_string(sweeps)}},
      settings);
}

/// What a longer run counted beyond a shorter one, which cancels start-up and results.
struct Growth {
  Json shorter, longer;

  double of(const std::string& figure) const {
    const Json::json_pointer pointer(figure);
    return longer.at(pointer).get<double>() - shorter.at(pointer).get<double>();
  }
  double instructions() const { return of("/applications/0/instructions"); }
  double events() const { return of("/host/wheel_events"); }
};

Growth more_sweeps(int threads, int side, int sweeps, const Settings& settings) {
  const Settings all = Settings{"mesh.width=2", "mesh.height=2"} + settings;
  return {stencil(threads, side, sweeps, all), stencil(threads, side, 10 * sweeps, all)};
}

TEST(ProgramCost, TenTimesTheInstructionsAllocateNoMore) {
  for (const char* mode : {"sync.backend=subutai", "sync.backend=native", "noc.model=fast",
                           "region.timed_outside=false"}) {
    const Growth growth = more_sweeps(4, 128, 3, {mode});
    ASSERT_GT(growth.instructions(), 4e6);
    // A pool or a histogram may still reach a new peak.
    EXPECT_LT(growth.of("/allocations"), 50) << mode;
    EXPECT_LT(growth.of("/bytes"), 100'000) << mode;
  }
}

TEST(ProgramCost, InstructionsThatHitTakeAboutOneWheelEventInAQuantum) {
  const Growth growth = more_sweeps(1, 32, 20, {"sync.backend=ideal"});
  EXPECT_LT(growth.events() / growth.instructions(), 1.5 / 1000);
}

TEST(ProgramCost, AMissOnTheFastMeshTakesTwoWheelEventsBesidesThoseOfItsPackets) {
  const Growth growth = more_sweeps(4, 128, 3, {"noc.model=fast"});
  const double packets = growth.of("/noc/packets") + growth.of("/noc/local_packets");
  EXPECT_LT((growth.events() - packets) / growth.of("/caches/l1d/misses"), 2.2);
}

TEST(ProgramCost, WarmingTheCachesSendsNoPacket) {
  const Growth growth =
      more_sweeps(1, 128, 3, {"sync.backend=ideal", "region.timed_outside=false"});
  EXPECT_EQ(growth.of("/noc/packets"), 0);
  EXPECT_LT(growth.events() / growth.instructions(), 0.3 / 1000);
}

TEST(ProgramCost, GnuOpenMpsSpinsAreChargedEveryInstructionButTakeNoWheelEvent) {
  constexpr int rounds = 100'000;
  const auto spinning = [](int count) {
    return execute({"openmp_waiting", {"20000"}, {fmt::format("GOMP_SPINCOUNT={}", count)}},
                   {"sync.backend=native", "mesh.width=2", "mesh.height=2"});
  };
  const Growth growth{spinning(rounds), spinning(2 * rounds)};
  EXPECT_EQ(growth.events(), 0);
  // A round is a load, an addition and two branches. A newer libgomp also pauses.
  const double each = growth.of("/applications/0/threads/1/instructions") / rounds;
  EXPECT_TRUE(each == 4 || each == 5) << each;
}

TEST(ProgramCost, AThreadAndItsTileTakeLessThanHalfAMegabyte) {
  const auto side = [](int tiles) {
    return stencil(tiles * tiles, 16, 1,
                   {"noc.model=fast", fmt::format("mesh.width={}", tiles),
                    fmt::format("mesh.height={}", tiles)});
  };
  const Growth growth{side(4), side(8)};
  EXPECT_LT(growth.of("/bytes") / (64 - 16), 500'000);
}

}  // namespace
}  // namespace subutai::test
