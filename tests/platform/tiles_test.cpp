#include <gmock/gmock.h>

#include "tests/support/platform.hpp"
#include "tests/support/scratch.hpp"

namespace subutai::test {
namespace {

using testing::ElementsAre;

/// One counter of each tile that has the part.
std::vector<std::uint64_t> by_tile(const Json& results, const std::string& part,
                                   const std::string& key) {
  std::vector<std::uint64_t> values;
  for (const Json& tile : results.at("tiles")) {
    if (!tile.at(part).is_null()) values.push_back(tile.at(part).at(key));
  }
  return values;
}

void expect_tiles_to_give(const Json& totals, const Json& results, const std::string& part) {
  for (const auto& total : totals.items()) {
    std::uint64_t combined = 0;
    for (const std::uint64_t value : by_tile(results, part, total.key()))
      combined = total.key().starts_with("peak_") ? std::max(combined, value) : combined + value;
    EXPECT_EQ(total.value(), combined) << part << '.' << total.key();
  }
}

TEST(Tiles, AddUpToTheTotals) {
  const traces::Trace trace = traces::read_trace(source_file("traces/data/pigz-64.trace.zst"));
  for (const char* backend : {"sync.backend=subutai", "sync.backend=futex"}) {
    const Json results = simulate_all(
        {trace}, {backend, "mesh.width=4", "mesh.height=4", "replay.critical_section_lines=2"});
    ASSERT_EQ(results["tiles"].size(), 16U);
    EXPECT_GT(results["caches"]["l2"]["forwards"], 0);
    expect_tiles_to_give(results["cores"], results, "core");
    for (const char* part : {"l1d", "l1i", "l2", "memory"})
      expect_tiles_to_give(results["caches"][part], results, part);
    for (const Json& unit : results["sync_units"]) {
      for (const auto& counter :
           results["tiles"][unit["tile"].get<std::size_t>()]["sync_unit"].items())
        EXPECT_EQ(unit[counter.key()], counter.value()) << counter.key();
    }
  }
}

TEST(Tiles, CountTheAccessesOfTwoCoresToOneLine) {
  // Line 3 has its home on tile 3. Core 0 fetches it from memory and then hits twice. Core 1's
  // write is forwarded to core 0, which loses the line.
  const Json results = simulate(
      "thread 0\nread 0xc0\nread 0xc0\nread 0xc8\nthread 1\ncompute 5000\nwrite 0xc0",
      {"sync.backend=ideal", "mesh.width=2", "mesh.height=2", "memory.controller_tiles=[2]"});
  EXPECT_THAT(by_tile(results, "l1d", "hits"), ElementsAre(2, 0, 0, 0));
  EXPECT_THAT(by_tile(results, "l1d", "misses"), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(by_tile(results, "l1d", "invalidations"), ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(by_tile(results, "l2", "misses"), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(by_tile(results, "l2", "forwards"), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(by_tile(results, "memory", "reads"), ElementsAre(1));
  EXPECT_EQ(results["tiles"][2]["memory"]["busy_ns"], 64 / 16);
}

TEST(Tiles, ACoreIsIdleWhileItsThreadSleepsAndAfterItEnds) {
  // At 500 MHz a cycle is 2 ns. Thread 1 waits for the mutex from cycle 10 to cycle 100.
  const Json results = simulate(
      "thread 0\nlock m\ncompute 100\nunlock m\nthread 1\ncompute 10\nlock m\ncompute 50\nunlock m",
      {"sync.backend=ideal", "mesh.width=3", "mesh.height=1", "clock_mhz=500"});
  EXPECT_THAT(by_tile(results, "core", "busy_ns"), ElementsAre(200, 120, 0));
  EXPECT_THAT(by_tile(results, "core", "idle_ns"), ElementsAre(100, 180, 300));
  EXPECT_THAT(by_tile(results, "core", "spin_ns"), ElementsAre(0, 0, 0));
}

TEST(Tiles, ACoreSpinsWhileItWaitsForASpinLock) {
  const Json results = simulate(
      "thread 0\nlock m\ncompute 100000\nunlock m\nthread 1\ncompute 20000\nlock m\nunlock m",
      {"sync.backend=ticket", "mesh.width=2", "mesh.height=1"});
  const auto spinning = by_tile(results, "core", "spin_ns");
  EXPECT_EQ(spinning[0], 0U);
  EXPECT_NEAR(static_cast<double>(spinning[1]), 100'000 - 20'000, 500);
}

TEST(Tiles, CountMessagesAtTheCoreAndRequestsAtTheUnit) {
  // The core sends Allocate, Lock and Unlock, and the unit answers the first two. The sleep ends
  // with a timer interrupt.
  const Json results = simulate("thread 0\nlock m\nunlock m\nsleep 100000",
                                {"mesh.width=2", "mesh.height=1", "sync.home_tiles.m=1"});
  EXPECT_THAT(by_tile(results, "core", "messages_sent"), ElementsAre(3, 0));
  EXPECT_THAT(by_tile(results, "core", "messages_received"), ElementsAre(2, 0));
  EXPECT_THAT(by_tile(results, "core", "timer_interrupts"), ElementsAre(1, 0));
  EXPECT_THAT(by_tile(results, "sync_unit", "requests"), ElementsAre(0, 3));
}

}  // namespace
}  // namespace subutai::test
