// Threads and objects that are made while the program runs, and processes that exit under them.

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "sw_stack/backends/table.hpp"
#include "tests/sw_stack/scripted_workload.hpp"

namespace subutai::test {
namespace {

using guest::ObjectKind;
using guest::Pthreads;
using guest::SyncObject;
using guest::Thread;
using testing::HasSubstr;

/// One entry for each back end that needs no hints, and for each mode that keeps more per thread.
std::vector<Settings> setups_without_hints() {
  std::vector<Settings> setups = {{"sync.backend=subutai", "sync.placement=on_contention"},
                                  {"sync.backend=subutai", "sync_unit.queue_entries=2"},
                                  {"sync.backend=subutai", "os.scheduler=csa"},
                                  {"sync.backend=subutai", "os.balancing=always"},
                                  {"sync.backend=futex", "os.balancing=always"},
                                  {"sync.backend=futex", "os.scheduler=fifo"}};
  for (const guest::BackendRow& row : guest::backend_table()) {
    if (row.traits.takes_programs() && !row.traits.is_native)
      setups.push_back({fmt::format("sync.backend={}", row.name)});
  }
  for (Settings& setup : setups) setup.emplace_back("os.timeslot_us=20");
  return setups;
}

/// An increment that loses counts unless a lock keeps other threads out.
void add_one_slowly(Thread& self, Address counter) {
  const guest::Word seen = self.load(counter);
  self.execute(300);
  self.store(counter, seen + 1);
}

constexpr std::uint32_t waves = 3, workers = 7, rounds = 4;

/// Each worker creates the next, counts under the mutex, and meets the others after every round.
/// The main thread waits on a condition until all are done.
void run_wave(Script& script, Thread& main, std::uint32_t wave) {
  Pthreads& pthreads = script.pthreads();
  SyncObject& mutex = script.make(ObjectKind::Mutex, fmt::format("m{}", wave));
  SyncObject& done = script.make(ObjectKind::Condition, fmt::format("c{}", wave));
  SyncObject& barrier = script.make(ObjectKind::Barrier, fmt::format("b{}", wave), workers);
  const Address counter = script.new_word();
  std::uint32_t started = 0, finished = 0, early_leavers = 0;
  Script::Body work = [&](Thread& self) {
    const Thread* next = ++started < workers ? &script.spawn(self, work) : nullptr;
    for (std::uint32_t round = 1; round <= rounds; ++round) {
      pthreads.lock(self, mutex);
      add_one_slowly(self, counter);
      pthreads.unlock(self, mutex);
      pthreads.barrier_wait(self, barrier);
      if (self.load(counter) < round * workers) ++early_leavers;
    }
    pthreads.lock(self, mutex);
    if (++finished == workers) Pthreads::cond_notify(self, done, false);
    pthreads.unlock(self, mutex);
    if (next != nullptr) script.join(self, *next);
  };
  pthreads.lock(main, mutex);
  const Thread& first = script.spawn(main, work);
  while (finished < workers) pthreads.cond_wait(main, done, mutex);
  pthreads.unlock(main, mutex);
  script.join(main, first);
  script.fact("counts").push_back(main.load(counter));
  script.fact("early_leavers").push_back(early_leavers);
}

void run_waves(Script& script, Thread& main) {
  for (std::uint32_t wave = 0; wave < waves; ++wave) run_wave(script, main, wave);
}

TEST(RunTimeThreads, CountExactlyOnEveryBackEndThatNeedsNoHints) {
  for (const Settings& setup : setups_without_hints()) {
    SCOPED_TRACE(testing::PrintToString(setup));
    const Json results = run_scripts({run_waves}, setup);
    EXPECT_EQ(results["facts"]["counts"], Json(std::vector(waves, workers * rounds)));
    EXPECT_EQ(results["facts"]["early_leavers"], Json(std::vector(waves, 0)));
    EXPECT_EQ(results["applications"][0]["threads"].size(), 1 + waves * workers);
    EXPECT_EQ(object_of(results, "b2")["uses"], workers * rounds);
    EXPECT_GT(object_of(results, "m2")["contended_uses"], 0);
  }
}

TEST(RunTimeThreads, AreRefusedAMutexOfABackEndThatNeedsHints) {
  EXPECT_THAT(error_of([] { run_scripts({run_waves}, {"sync.backend=cc-synch"}); }),
              HasSubstr("must know the critical sections of mutex 'm0'"));
}

SyncObject& make_delegated_mutex(Script& script) {
  return script.make(ObjectKind::Mutex, "served", 0, {.sections = guest::SectionShape::Plain});
}

Settings with_server_on_core(int core) {
  return {"sync.backend=futex", "sync.overrides.served=rcl",
          fmt::format("rcl.server_cores=[{}]", core), "os.timeslot_us=20"};
}

TEST(RunTimeThreads, MixWithDaemons) {
  const auto main = [](Script& script, Thread& self) {
    const auto nap = [&](Thread& child) { script.kernel().sleep(child, 50'000); };
    script.join(self, script.spawn(self, nap));
    SyncObject& served = make_delegated_mutex(script);
    const Address counter = script.new_word();
    std::vector<const Thread*> clients(5);
    for (const Thread*& client : clients) {
      client = &script.spawn(self, [&](Thread& child) {
        script.pthreads().delegate(child, served, [&](Thread& executor, bool /*contended*/) {
          add_one_slowly(executor, counter);
          script.fact("cores").push_back(index(executor.core().tile()));
        });
      });
    }
    for (const Thread* client : clients) script.join(self, *client);
    script.fact("served") = self.load(counter);
    run_wave(script, self, 0);
  };
  const Json facts = facts_of(main, with_server_on_core(3));
  EXPECT_EQ(facts["served"], 5);
  EXPECT_EQ(facts["cores"], Json(std::vector(5, 3)));
  EXPECT_EQ(facts["counts"][0], workers * rounds);

  EXPECT_THAT(error_of([&] { facts_of(main, with_server_on_core(0)); }),
              HasSubstr("core 0 cannot become a server while the program runs on it"));
  EXPECT_THAT(
      error_of([&] { facts_of(main, with_server_on_core(3) + Settings{"os.thread_cores.4=3"}); }),
      HasSubstr("os.thread_cores: core 3 is an rcl server"));
}

TEST(RunTimeThreads, ReuseTheStacksOfThoseThatHaveEnded) {
  const Json facts = facts_of([](Script& script, Thread& self) {
    std::set<const void*> stacks;
    for (int child = 0; child < 2000; ++child) {
      script.join(self,
                  script.spawn(self, [&](Thread&) { stacks.insert(__builtin_frame_address(0)); }));
    }
    script.fact("stacks") = stacks.size();
  });
#ifdef SUBUTAI_ADDRESS_SANITIZER
  GTEST_SKIP() << "AddressSanitizer keeps freed memory out of use";
#endif
  EXPECT_LT(facts["stacks"], 1000);
}

/// Counts the stacks that have been unwound.
struct UnwindCounter {
  explicit UnwindCounter(int& counter) : count(counter) {}
  UnwindCounter(const UnwindCounter&) = delete;
  UnwindCounter& operator=(const UnwindCounter&) = delete;
  ~UnwindCounter() { ++count; }
  int& count;
};

constexpr Cycles exit_at = 1'500'000, very_long = 1'000'000'000'000;
constexpr int doomed_threads = 10;

/// Exits while it has a thread in each kind of wait. None of them could ever end by itself.
void exit_under_live_threads(Script& script, Thread& main, int& unwound) {
  Pthreads& pthreads = script.pthreads();
  SyncObject& held = script.make(ObjectKind::Mutex, "held");
  SyncObject& free = script.make(ObjectKind::Mutex, "free");
  SyncObject& condition = script.make(ObjectKind::Condition, "condition");
  SyncObject& barrier = script.make(ObjectKind::Barrier, "barrier", 2);
  const Address word = script.new_word();
  const auto doomed = [&](const Script::Body& body) {
    script.spawn(main, [&script, &unwound, body](Thread& self) {
      const UnwindCounter counter(unwound);
      self.charge_to(guest::Account::Sync);
      body(self);
      script.fact("survivor") = index(self.id());
    });
  };
  pthreads.lock(main, held);
  doomed([](Thread& self) { self.execute(very_long); });
  doomed([&script](Thread& self) { script.kernel().sleep(self, very_long); });
  doomed([word](Thread& self) { self.spin_while(word, 0); });
  doomed([&script, word](Thread& self) { script.futex().wait(self, word, 0); });
  doomed([&](Thread& self) { pthreads.lock(self, held); });
  doomed([&](Thread& self) { pthreads.lock(self, held); });
  doomed([&](Thread& self) { pthreads.barrier_wait(self, barrier); });
  doomed([&](Thread& self) { script.join(self, main); });
  doomed([&](Thread& self) {
    pthreads.lock(self, free);
    for (;;) pthreads.cond_wait(self, condition, free);
  });
  doomed([&script](Thread& self) {
    for (;;) {
      script.spawn(self, [](Thread&) {});
      self.execute(5000);
    }
  });
  script.add([&script](Thread&) { script.fact("survivor") = "never created"; });
  script.kernel().sleep(main, exit_at - std::min(exit_at, main.now()));
  script.fact("exit") = main.now();
  script.kernel().exit_process(main);
}

// The results check for themselves that each thread's accounts add up to its life.
TEST(ExitProcess, EndsThreadsInEveryStateAndLetsOtherApplicationsGoOn) {
  for (const Settings& setup : setups_without_hints()) {
    // Without slots, the endless threads would keep the main one from its core.
    if (std::ranges::count(setup, "os.scheduler=fifo") > 0) continue;
    SCOPED_TRACE(testing::PrintToString(setup));
    int unwound = 0;
    const auto exiting = [&](Script& script, Thread& self) {
      exit_under_live_threads(script, self, unwound);
    };
    const auto other = [&](Script& script, Thread& self) {
      script.kernel().sleep(self, 3 * exit_at);
      script.fact("unwound") = unwound;
      run_wave(script, self, 0);
    };
    const Json results = run_scripts({exiting, other}, setup);
    const Json& facts = results["facts"];
    EXPECT_FALSE(facts.contains("survivor")) << facts;
    EXPECT_EQ(facts["unwound"], doomed_threads);
    EXPECT_EQ(facts["counts"][0], workers * rounds);
    // At 1 GHz. The exit may lose a few slots of 20 us to the threads that it is about to end.
    EXPECT_LT(results["applications"][0]["total_ns"], facts["exit"].get<Cycles>() + 200'000);
  }
}

TEST(ExitProcess, MayComeAtAnyMomentFromSeveralThreads) {
  for (const char* backend : {"futex", "subutai", "ideal"}) {
    for (Cycles delay = 0; delay < 60'000; delay += 4'999) {
      const auto exiting = [delay](Script& script, Thread& self) {
        const auto exit_soon = [&script, delay](Thread& thread) {
          script.kernel().sleep(thread, 100'000 + delay - std::min<Cycles>(thread.now(), 100'000));
          script.kernel().exit_process(thread);
        };
        script.spawn(self, exit_soon);
        script.spawn(self, exit_soon);
        SyncObject& mutex = script.make(ObjectKind::Mutex, "busy");
        for (int worker = 0; worker < 6; ++worker) {
          script.spawn(self, [&script, &mutex](Thread& thread) {
            for (std::uint32_t turn = 0;; ++turn) {
              script.pthreads().lock(thread, mutex);
              script.kernel().migrate(thread, static_cast<TileId>(turn % 4));
              thread.execute(50);  // Under `ideal`, time would otherwise stand still.
              script.pthreads().unlock(thread, mutex);
            }
          });
        }
      };
      const auto other = [](Script& script, Thread& self) { run_wave(script, self, 0); };
      const Json results = run_scripts(
          {exiting, other}, {fmt::format("sync.backend={}", backend), "os.timeslot_us=5"});
      EXPECT_EQ(results["facts"]["counts"][0], workers * rounds) << backend << ' ' << delay;
      EXPECT_LT(results["applications"][0]["total_ns"], 1'000'000) << backend << ' ' << delay;
    }
  }
}

TEST(ExitProcess, StartsTheNextApplicationWhenTheyRunOneAtATime) {
  int unwound = 0;
  const Json results = run_scripts(
      {[&](Script& script, Thread& self) { exit_under_live_threads(script, self, unwound); },
       [](Script& script, Thread& self) { script.fact("start") = self.now(); }},
      {"os.scheduler=oat", "sync.backend=ideal"});
  EXPECT_EQ(results["facts"]["start"], results["applications"][0]["total_ns"]);
}

TEST(ExitProcess, LeavesAServerTheStackOfTheSectionThatItRuns) {
  const auto exiting = [](Script& script, Thread& self) {
    SyncObject& served = make_delegated_mutex(script);
    script.spawn(self, [&script, &served](Thread& client) {
      int unwound = 0;
      const UnwindCounter counter(unwound);
      script.pthreads().delegate(client, served, [&](Thread& server, bool /*contended*/) {
        server.execute(500'000);
        script.fact("client_had_ended") = client.state() == Thread::State::Finished;
        script.fact("unwound") = unwound;
      });
    });
    self.execute(100'000);
    script.kernel().exit_process(self);
  };
  const auto other = [](Script& /*script*/, Thread& self) { self.execute(1'000'000); };
  const Json facts = run_scripts({exiting, other}, with_server_on_core(3))["facts"];
  EXPECT_EQ(facts["client_had_ended"], true);
  EXPECT_EQ(facts["unwound"], 0);
}

}  // namespace
}  // namespace subutai::test
