#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "sync_unit/datapath.hpp"
#include "sync_unit/latency_table.hpp"
#include "tests/support/scratch.hpp"

namespace subutai::sync_unit {
namespace {

struct ReferenceRow {
  std::string name;
  std::uint64_t accesses = 0, steps = 0, busy_ns = 0;
};

std::vector<ReferenceRow> reference_rows() {
  std::string text = test::read_file(test::source_file("tests/golden/sync_unit_latency.csv")) +
                     test::read_file(test::source_file("tests/golden/neocondition_latency.csv"));
  std::ranges::replace(text, ',', ' ');
  std::istringstream lines(text);
  std::vector<ReferenceRow> rows;
  std::string line;
  while (std::getline(lines, line)) {
    if (line.starts_with("scenario")) continue;
    ReferenceRow& row = rows.emplace_back();
    std::istringstream(line) >> row.name >> row.accesses >> row.steps >> row.busy_ns;
  }
  return rows;
}

TEST(LatencyTable, EqualsTheReferenceAndFollowsItsFormulas) {
  const auto reference = reference_rows();
  for (const std::uint32_t spm_cycles : {1, 2, 7}) {
    const auto measured = measure_latencies(spm_cycles);
    ASSERT_EQ(measured.size(), reference.size());
    for (std::size_t row = 0; row < reference.size(); ++row) {
      const auto& [name, accesses, steps, busy_ns] = reference[row];
      EXPECT_EQ(measured[row].name, name);
      EXPECT_EQ(measured[row].busy_cycles,
                spm_cycles == 2 ? busy_ns : 5 + accesses * spm_cycles + steps)
          << name << " with " << spm_cycles << " cycles an access";
    }
  }
}

// Pacing would hide a change in the work of these requests from the test above.
TEST(LatencyTable, OnlyThreeRequestsArePacedAndTheirWorkIsThatOfTheLists) {
  // Read the head, rewrite its successor (2), write the ends, mark it free, and rewrite the free
  // list's tail (2). The last entry has no successor.
  constexpr std::uint64_t dequeue = 7;
  constexpr std::uint64_t dequeue_63 = 62 * dequeue + (dequeue - 2);
  const std::map<std::string_view, std::uint64_t> work_of_paced = {
      // Read the count. For each waiter, also read the ends and the thread, and write the count.
      {"barrier.release_63", 1 + 63 * 3 + dequeue_63},
      // Read and write the sequence number. For each waiter, also read the thread.
      {"neo_signal.waiter", 2 + 1 + dequeue},
      {"neo_broadcast.release_63", 2 + 63 + dequeue_63}};
  for (const ScenarioLatency& row : measure_latencies(2)) {
    if (work_of_paced.contains(row.name)) {
      EXPECT_EQ(row.accesses - row.idle_accesses, work_of_paced.at(row.name)) << row.name;
    } else {
      EXPECT_EQ(row.idle_accesses, 0U) << row.name;
    }
  }
}

/// Makes five accesses, and then paces the request at `pace` accesses.
std::uint64_t accesses_paced_at(std::uint64_t pace) {
  Datapath datapath({}, Layout({}, 1));
  datapath.begin_request();
  for (int access = 0; access < 5; ++access) datapath.read_data(0);
  datapath.idle_until(pace);
  return datapath.end_request().accesses;
}

TEST(Pacing, LengthensARequestButNeverShortensIt) {
  EXPECT_EQ(accesses_paced_at(8), 8U);
  EXPECT_EQ(accesses_paced_at(3), 5U);
}

TEST(LatencyTable, RepliesLeaveBeforeTheRequestHasFinished) {
  const auto table = measure_latencies(2);
  const auto replies_of = [&](std::string_view name) {
    return std::ranges::find(table, name, &ScenarioLatency::name)->reply_cycles;
  };
  for (const char* name : {"allocate.first", "lock.free", "unlock.many_waiters"}) {
    EXPECT_THAT(replies_of(name), testing::ElementsAre(9)) << name;
  }
  EXPECT_THAT(replies_of("signal.mutex_free"), testing::ElementsAre(27));
  const auto releases = replies_of("barrier.release_63");
  ASSERT_EQ(releases.size(), 64U);
  for (std::size_t thread = 0; thread < 64; ++thread) EXPECT_EQ(releases[thread], 7 + 25 * thread);
}

TEST(LatencyTable, ReplyFirstAnswersAWaiterEveryTwoAccessesAndLeavesOtherRequestsAlone) {
  const auto stock = measure_latencies(2);
  const auto variant = measure_latencies(2, "reply_first");
  for (std::size_t row = 0; row < stock.size(); ++row) {
    const auto& replies = variant[row].reply_cycles;
    if (!stock[row].name.starts_with("barrier.release")) {
      EXPECT_EQ(variant[row].busy_cycles, stock[row].busy_cycles) << stock[row].name;
      EXPECT_EQ(replies, stock[row].reply_cycles) << stock[row].name;
      continue;
    }
    ASSERT_EQ(replies.size(), stock[row].reply_cycles.size());
    for (std::size_t waiter = 2; waiter < replies.size(); ++waiter)
      EXPECT_EQ(replies[waiter] - replies[waiter - 1], 2 * 2 + 1);
  }
}

}  // namespace
}  // namespace subutai::sync_unit
