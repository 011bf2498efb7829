#include <gmock/gmock.h>

#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

Json run_ideally(const std::string& text) {
  return simulate_all({trace_of(text)}, {"sync.backend=ideal"});
}

TEST(Region, WithoutMarksItIsTheWholeRun) {
  const Json results = run_ideally("thread 0\ncompute 700\nmark other");
  EXPECT_EQ(results["region_ns"], 700);
  EXPECT_EQ(results["applications"][0]["region_ns"], 700);
  EXPECT_TRUE(results["region"].is_null());
}

TEST(Region, LastsFromTheFirstBeginToTheLastEndOfAnyThread) {
  const Json results = run_ideally(
      "thread 0\ncompute 100\nmark roi_begin\ncompute 300\nmark roi_end\ncompute 5000\n"
      "thread 1\ncompute 250\nmark roi_begin\ncompute 650\nmark roi_end");
  EXPECT_EQ(results["total_ns"], 5400);
  EXPECT_EQ(results["region_ns"], 800);
  EXPECT_EQ(results["region"]["begin_ns"], 100);
  // Both threads compute from 100 to 900, although each edge falls inside one's `compute`.
  EXPECT_EQ(results["region"]["compute_ns"], 1600);
  EXPECT_EQ(results["region"]["cores"]["busy_ns"], 1600);
}

TEST(Region, CountsOnlyTheCallsAndMissesInside) {
  const Json results = run_ideally(
      "thread 0\nlock m\nread 0x1000\nunlock m\nmark roi_begin\n"
      "lock m\nread 0x1000\nread 0x2000\nread 0x3000\nunlock m\nmark roi_end\n"
      "lock m\nread 0x4000\nunlock m");
  EXPECT_EQ(results["operations"]["lock"]["count"], 3);
  EXPECT_EQ(results["region"]["operations"]["lock"]["count"], 1);
  EXPECT_EQ(results["region"]["caches"]["l1d"]["misses"], 2);
  EXPECT_EQ(results["region"]["caches"]["l1d"]["hits"], 1);
}

TEST(Region, WithoutAnEndItLastsToTheEndOfTheRunAndWarns) {
  const Json results = run_ideally("thread 0\ncompute 100\nmark roi_begin\ncompute 300");
  EXPECT_EQ(results["region_ns"], 300);
  EXPECT_EQ(results["region"]["compute_ns"], 300);
  EXPECT_THAT(results["warnings"].dump(), testing::HasSubstr("region of interest has no end"));
}

TEST(Region, EachApplicationHasItsOwnAndTheChipsSpansThem) {
  const Json results = simulate_all(
      {trace_of("thread 0\ncompute 10\nmark roi_begin\ncompute 20\nmark roi_end"),
       trace_of("thread 0\ncompute 50\nmark roi_begin\ncompute 40\nmark roi_end\ncompute 5")},
      {"sync.backend=ideal"});
  EXPECT_EQ(results["applications"][0]["region_ns"], 20);
  EXPECT_EQ(results["applications"][1]["region_ns"], 40);
  EXPECT_EQ(results["region_ns"], 80);
}

}  // namespace
}  // namespace subutai::test
