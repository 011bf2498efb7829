#include "sw_stack/kernel/run_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "sim/random.hpp"

namespace subutai::guest {
namespace {

/// Counts how often a queue asks for its priority.
struct QueuedTask : RunQueueEntry {
  EffectivePriority effective_priority() {
    ++looks;
    return claims.strongest();
  }

  Claims claims;
  std::size_t looks = 0;
};

TEST(RunQueue, PicksWhomAWalkOfTheWholeQueueWould) {
  std::vector<QueuedTask> tasks(20);
  RunQueue<QueuedTask> queue;
  std::vector<QueuedTask*> in_turn;
  Random random = Random::keyed({1});
  constexpr Cycles lifetime = 25;
  SchedulerStats stats;
  for (Cycles now = 0; now < 20'000; ++now) {
    QueuedTask& task = tasks[random.below(tasks.size())];
    const std::uint64_t action = random.below(4);
    if (std::ranges::count(in_turn, &task) == 0) {
      queue.push_back(task);
      in_turn.push_back(&task);
    } else if (action == 0) {
      queue.erase(task);
      std::erase(in_turn, &task);
    } else if (action == 1) {
      queue.move_to_front(task);
      std::erase(in_turn, &task);
      in_turn.insert(in_turn.begin(), &task);
    } else {
      task.claims.raise(action == 2 ? Priority::Straggler : Priority::MutexHolder, now);
      queue.update(task);
    }
    if (in_turn.empty()) continue;

    while (QueuedTask* lapsed = queue.find_lapsed(now, lifetime)) {
      lapsed->claims.drop_lapsed(now, lifetime, stats);
      queue.update(*lapsed);
    }
    const auto live_priority = [&](const QueuedTask* one) {
      for (const Priority claim : {Priority::MutexHolder, Priority::Straggler}) {
        if (one->claims.since(claim) != never && now - one->claims.since(claim) < lifetime)
          return claim;
      }
      return Priority::Normal;
    };
    ASSERT_EQ(&queue.first_in_turn(), in_turn.front()) << now;
    ASSERT_EQ(&queue.first_in_rank(), *std::ranges::max_element(in_turn, {}, live_priority)) << now;
  }
  EXPECT_GT(stats.csa.lapsed, 100U);
}

TEST(RunQueue, AsksAWaitingTaskForItsPriorityOnceHoweverManyGoFirst) {
  std::vector<QueuedTask> tasks(1000);
  RunQueue<QueuedTask> queue;
  for (std::size_t position = 0; position < tasks.size(); ++position) {
    if (position % 2 == 1) tasks[position].claims.raise(Priority::MutexHolder, 0);
    queue.push_back(tasks[position]);
  }
  while (!queue.empty()) {
    EXPECT_EQ(queue.find_lapsed(0, 1), nullptr);
    queue.erase(queue.first_in_rank());
  }
  for (const QueuedTask& task : tasks) ASSERT_EQ(task.looks, 1U);
}

}  // namespace
}  // namespace subutai::guest
