#include "sim/counter.hpp"

#include <gtest/gtest.h>

namespace subutai::test {
namespace {

struct DoorStats {
  Counter<"knocks", "knocks", "Heard at the door"> knocks;
  Peak<"longest_line", "people", "Most that waited"> longest_line;
};

struct ShopStats {
  Duration<"open_ns", "Time open"> open_cycles;
  DoorStats door;
  Counter<"sales", "items", "Sold"> sales;
};

TEST(Counter, CountsAndReadsAsAnIntegerOfEightBytes) {
  ShopStats shop;
  ++shop.sales;
  shop.sales += 4;
  EXPECT_EQ(shop.sales + 1, 6U);
  EXPECT_EQ(shop.open_cycles, 0U);
  EXPECT_EQ(sizeof(shop), 4 * sizeof(std::uint64_t));
}

TEST(Counter, AGroupListsItsCountersInOrderThroughNestedGroups) {
  const auto& counters = counters_of<ShopStats>;
  ASSERT_EQ(counters.size(), 4U);
  EXPECT_EQ(counters[0].key, "open_ns");
  EXPECT_EQ(counters[0].unit, "ns");
  EXPECT_EQ(counters[1].meaning, "Heard at the door");
  EXPECT_EQ(counters[2].kind, CounterKind::Peak);
  EXPECT_EQ(counters[3].key, "sales");
}

TEST(Counter, ATotalAddsCountsAndTakesTheHighestPeak) {
  ShopStats first, second, total;
  first.open_cycles = 100;
  first.door.knocks = 1;
  first.door.longest_line.observe(7);
  first.door.longest_line.observe(2);
  second.open_cycles = 20;
  second.door.knocks = 2;
  second.door.longest_line.observe(5);
  second.sales = 9;
  add_counters(total, first);
  add_counters(total, second);
  EXPECT_EQ(values_of(total), (CounterValues<ShopStats>{120, 3, 7, 9}));
}

}  // namespace
}  // namespace subutai::test
