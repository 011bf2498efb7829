// The kernel's blocking call: its reasons, deadlines and signals, and the futex on top of it.

#include <gmock/gmock.h>

#include "tests/sw_stack/scripted_workload.hpp"

namespace subutai::test {
namespace {

using guest::Futex;
using guest::WaitLimits;
using guest::WaitReason;
using guest::WaitResult;

/// Under `ideal` the kernel is free, so every time below follows from the script alone.
Json facts_with_free_kernel(const Script::Main& main) {
  return facts_of(main, {"sync.backend=ideal"});
}

Json ended(auto result, Cycles when) { return Json::array({index(result), when}); }

void block_and_note(Script& script, guest::Thread& self, WaitLimits limits,
                    WaitReason reason = WaitReason::Workload) {
  const WaitResult result = self.scheduler().block(reason, limits);
  script.fact("waits").push_back(ended(result, self.now()));
}

TEST(Block, EndsAtItsDeadline) {
  const Json facts = facts_with_free_kernel([](Script& script, guest::Thread& self) {
    block_and_note(script, self, {.deadline = 700});
    block_and_note(script, self, {.deadline = 300});
  });
  EXPECT_EQ(facts["waits"],
            Json::array({ended(WaitResult::TimedOut, 700), ended(WaitResult::TimedOut, 700)}));
}

TEST(Block, HasItsAlarmCancelledByAWake) {
  const Json facts = facts_with_free_kernel([](Script& script, guest::Thread& self) {
    guest::Thread& sleeper = script.spawn(self, [&](guest::Thread& thread) {
      block_and_note(script, thread, {.deadline = 500});
      block_and_note(script, thread, {});
    });
    for (const Cycles pause : {100U, 800U}) {
      self.execute(pause);
      sleeper.scheduler().wake(sleeper, WaitReason::Workload);
    }
    script.join(self, sleeper);
  });
  EXPECT_EQ(facts["waits"],
            Json::array({ended(WaitResult::Woken, 100), ended(WaitResult::Woken, 900)}));
}

TEST(Block, CanHaveItsDeadlineMovedOrTakenAway) {
  const Json facts = facts_with_free_kernel([](Script& script, guest::Thread& self) {
    guest::Thread& sleeper = script.spawn(
        self, [&](guest::Thread& thread) { block_and_note(script, thread, {.deadline = 500}); });
    self.execute(100);
    sleeper.scheduler().set_deadline(sleeper, never);
    self.execute(900);
    sleeper.scheduler().set_deadline(sleeper, 1200);
    script.join(self, sleeper);
  });
  EXPECT_EQ(facts["waits"], Json::array({ended(WaitResult::TimedOut, 1200)}));
}

TEST(Block, KeepsAWakeForTheWaitThatItNames) {
  const Json facts = facts_with_free_kernel([](Script& script, guest::Thread& self) {
    self.scheduler().wake(self, WaitReason::Library);
    block_and_note(script, self, {.deadline = 100});
    block_and_note(script, self, {.deadline = 200}, WaitReason::Library);
    block_and_note(script, self, {.deadline = 200}, WaitReason::Library);
  });
  EXPECT_EQ(facts["waits"],
            Json::array({ended(WaitResult::TimedOut, 100), ended(WaitResult::Woken, 100),
                         ended(WaitResult::TimedOut, 200)}));
}

TEST(Signal, EndsOnlyInterruptibleWaitsAndStaysPendingUntilCleared) {
  const Json facts = facts_with_free_kernel([](Script& script, guest::Thread& self) {
    guest::Thread& target = script.spawn(self, [&](guest::Thread& thread) {
      block_and_note(script, thread, {.deadline = 200});
      block_and_note(script, thread, {.interruptible = true});
      thread.clear_signal();
      block_and_note(script, thread, {.deadline = 5000, .interruptible = true});
    });
    for (const Cycles pause : {100U, 300U}) {
      self.execute(pause);
      script.kernel().send_signal(self, target);
    }
    script.join(self, target);
  });
  EXPECT_EQ(facts["waits"],
            Json::array({ended(WaitResult::TimedOut, 200), ended(WaitResult::Interrupted, 200),
                         ended(WaitResult::Interrupted, 400)}));
}

TEST(Signal, CutsASleepAndAFutexWaitShortFromAnotherCore) {
  const auto main = [](Script& script, guest::Thread& self) {
    guest::Thread& target = script.spawn(self, [&](guest::Thread& thread) {
      script.fact("sleep") = index(script.kernel().sleep(thread, 1'000'000'000));
      thread.clear_signal();
      const Address word = script.new_word();
      script.fact("futex") = index(script.futex().wait(thread, word, 0, {.interruptible = true}));
      script.fact("left_asleep") = script.futex().wake(thread, word, Futex::everyone);
    });
    for (int signal = 0; signal < 2; ++signal) {
      self.execute(50'000);
      script.kernel().send_signal(self, target);
    }
    script.join(self, target);
  };
  const Json results = run_scripts({main}, {"sync.backend=futex"});
  EXPECT_EQ(results["facts"]["sleep"], index(WaitResult::Interrupted));
  EXPECT_EQ(results["facts"]["futex"], index(Futex::Result::Interrupted));
  EXPECT_EQ(results["facts"]["left_asleep"], 0);
  EXPECT_LT(results["total_ns"], 200'000);
}

TEST(FutexWait, LeavesTheOtherSleepersInOrderWhenItTimesOut) {
  const auto main = [](Script& script, guest::Thread& self) {
    const Address word = script.new_word();
    script.fact("changed") = index(script.futex().wait(self, word, 1));
    // The first, a middle one and the last time out. One more comes after that.
    std::vector<const guest::Thread*> sleepers;
    for (int number = 0; number < 6; ++number) {
      if (number == 5) self.execute(500'000);
      sleepers.push_back(&script.spawn(self, [&script, word, number](guest::Thread& thread) {
        const Cycles deadline = number % 2 == 0 ? 400'000 : never;
        const bool woken =
            script.futex().wait(thread, word, 0, {.deadline = deadline}) == Futex::Result::Woken;
        script.fact(woken ? "woken" : "timed_out").push_back(number);
      }));
      script.kernel().sleep(self, 30'000);
    }
    while (script.futex().wake(self, word, 1) == 1) script.kernel().sleep(self, 30'000);
    for (const guest::Thread* sleeper : sleepers) script.join(self, *sleeper);
  };
  const Json facts = facts_of(main, {"sync.backend=futex", "os.timeslot_us=5"});
  EXPECT_EQ(facts["changed"], index(Futex::Result::ValueChanged));
  EXPECT_THAT(facts["timed_out"].get<std::vector<int>>(), testing::UnorderedElementsAre(0, 2, 4));
  EXPECT_EQ(facts["woken"], Json::array({1, 3, 5}));
}

TEST(FutexWait, AgreesWithItsWakerHoweverCloseTheDeadlineIs) {
  const auto main = [](Script& script, guest::Thread& self) {
    const Address word = script.new_word();
    for (Cycles offset = 0; offset < 8000; offset += 37) {
      const Cycles begin = self.now();
      const guest::Thread& sleeper = script.spawn(self, [&](guest::Thread& thread) {
        const auto wait_until = [&](Cycles deadline) {
          return script.futex().wait(thread, word, 0, {.deadline = deadline});
        };
        script.fact("woken").push_back(wait_until(begin + 50'000) == Futex::Result::Woken ? 1 : 0);
        // A wake-up that was left over would end this wait.
        script.kernel().sleep(thread, 20'000);
        if (wait_until(begin + 100'000) != Futex::Result::TimedOut) script.fact("stale") = offset;
      });
      self.execute(begin + 46'000 + offset - self.now());
      script.fact("counted").push_back(script.futex().wake(self, word, 1));
      script.join(self, sleeper);
    }
  };
  const Json facts = facts_of(main, {"sync.backend=futex"});
  EXPECT_EQ(facts["woken"], facts["counted"]);
  EXPECT_EQ(facts["woken"].front(), 1);
  EXPECT_EQ(facts["woken"].back(), 0);
  EXPECT_FALSE(facts.contains("stale"));
}

TEST(FutexWait, IsNamedInADeadlock) {
  const auto main = [](Script& script, guest::Thread& self) {
    script.futex().wait(self, script.new_word(), 0);
  };
  EXPECT_THAT(error_of([&] { facts_of(main); }),
              testing::HasSubstr("script: thread 0 waits for a wake-up on a futex"));
}

}  // namespace
}  // namespace subutai::test
