// What becomes of a recording in the replay, and of its warnings.

#include "tests/recorder/recording.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;

class Replayed : public Recording {
 protected:
  double run_ns(const std::string& file, const std::string& backend,
                const std::string& options = "") {
    const int status = shell(
        fmt::format("subutai-vp run {} --set sync.backend={} {} --json -", file, backend, options));
    EXPECT_EQ(status, 0) << backend << " " << options << ": " << err;
    return number_after("\"total_ns\":", out);
  }

  void expect_replays_on_any_chip() {
    for (const char* backend : {"ideal", "futex", "subutai"}) {
      run_ns("t.trace", backend, "--set core.compute_jitter=1");
      run_ns("t.trace", backend, "--set mesh.width=2 --set mesh.height=2");
    }
  }

  void expect_warning_everywhere(const std::string& warning) {
    for (const char* command :
         {"inspect", "run", "compare", "advise --set mesh.width=2 --set mesh.height=2"}) {
      EXPECT_EQ(shell(fmt::format("subutai-vp {} t.trace --json -", command)), 0) << err;
      EXPECT_THAT(err, HasSubstr(warning)) << command;
      EXPECT_THAT(out, HasSubstr(warning)) << command;
    }
  }

  std::uint64_t compute_of(std::size_t first_thread, std::size_t last_thread) const {
    std::uint64_t cycles = 0;
    for (std::size_t thread = first_thread; thread <= last_thread; ++thread) {
      for (const traces::Event event : trace.programs[trace.threads.at(thread).program].events)
        cycles += event.op() == traces::Op::Compute ? event.value() : 0;
    }
    return cycles;
  }
};

TEST_F(Replayed, AThreadPoolHasTheSpeedupOfTheSameProgramWrittenWithUntil) {
  record("pools thread_pool");
  scratch.write(
      "written.trace",
      fmt::format("subutai-trace 1\nthread 0\ncreate 1-63\nrepeat 2520\ncompute {}\nlock m\n"
                  "add items 1\nunlock m\ncond_signal c\nend\njoin 1-63\n"
                  "thread 1-63\nrepeat 40\nlock m\ncond_wait c m until items >= 1\n"
                  "add items -1\nunlock m\ncompute {}\nend\n",
                  compute_of(0, 0) / 2520, compute_of(1, 63) / 2520));
  const auto speedup = [&](const char* file) {
    const std::string unscaled = "--set replay.cycles_per_host_ns=1";
    return run_ns(file, "futex", unscaled) / run_ns(file, "subutai", unscaled);
  };
  EXPECT_NEAR(speedup("t.trace") / speedup("written.trace"), 1, 0.25);
  expect_replays_on_any_chip();
  EXPECT_EQ(number_after("\"added_calls\":", out), 0);
}

TEST_F(Replayed, PoolsOfSemaphoresAndReaderWriterLocksEnd) {
  for (int seed = 0; seed < 5; ++seed) {
    record(fmt::format("pools semaphore_pool {}", seed), 0, seed == 0 ? "--native" : "");
    expect_replays_on_any_chip();
  }
}

TEST_F(Replayed, PythonsLoggingFromFourThreadsEnds) {
  scratch.write("logs.py", R"(
import logging, threading
logging.basicConfig(filename="log.txt", level=logging.INFO)
def work():
    for line in range(100):
        logging.info("line %d", line)
for _ in range(4):
    threading.Thread(target=work).start()
)");
  record("python3 logs.py");
  EXPECT_EQ(trace.threads.size(), 5U);
  expect_replays_on_any_chip();
}

TEST_F(Replayed, PollingDrawsAWarningAndAFixedNumberOfSectionsDoesNot) {
  record("pools polling");
  expect_warning_everywhere("poll under mutex 'lock'");
  record("pools counting");
  shell("subutai-vp inspect t.trace");
  EXPECT_THAT(err, testing::Not(HasSubstr("poll")));
}

TEST_F(Replayed, ABarrierMadeOfAConditionIsPointedOut) {
  record("pools condition_barrier");
  const std::string warning =
      "condition 'changed' and its mutex act as a barrier, at which 4 threads meet 10 times";
  expect_warning_everywhere(warning);
  EXPECT_EQ(shell("subutai-vp fit t.trace"), 2);
  EXPECT_THAT(err, HasSubstr(warning));
}

TEST_F(Replayed, ThatARecordingWasCutShortIsSaidWithEveryResult) {
  record("sh -c 'kill -9 $$'", 128 + 9);
  expect_warning_everywhere("signal 9");
}

}  // namespace
}  // namespace subutai::test
