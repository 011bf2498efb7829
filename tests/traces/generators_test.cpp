#include "traces/generators/generators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "tests/traces/ideal_machine.hpp"
#include "tests/traces/support.hpp"

namespace subutai::traces {

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
void PrintTo(const Generator& generator, std::ostream* out) { *out << generator.name; }

namespace {

class EveryGenerator : public testing::TestWithParam<Generator> {
 protected:
  /// A short run of the workload.
  static Trace small(std::uint64_t threads, std::uint64_t seed = 1,
                     const std::vector<std::string>& more = {}) {
    static const std::map<std::string_view, int> sizes{
        {"rounds", 12},     {"regions", 6}, {"candidates", 5}, {"centres", 3},
        {"particles", 100}, {"frames", 9},  {"queries", 40},   {"queue_slots", 2}};
    std::vector<std::string> assignments;
    for (const Parameter& parameter : GetParam().parameters) {
      if (sizes.contains(parameter.name)) {
        assignments.push_back(fmt::format("{}={}", parameter.name, sizes.at(parameter.name)));
      }
    }
    assignments.insert(assignments.end(), more.begin(), more.end());
    return Workload(GetParam().name, threads, seed, assignments).generate();
  }
};
INSTANTIATE_TEST_SUITE_P(, EveryGenerator,
                         testing::ValuesIn(generators().begin(), generators().end()),
                         [](const auto& test) {
                           std::string name(test.param.name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_P(EveryGenerator, EndsAtAnyThreadCountAndAnySpeeds) {
  for (const std::uint32_t threads : {1, 2, 3, 4, 5, 6, 7, 33}) {
    const Trace trace = small(threads);
    if (!GetParam().name.starts_with("x264")) {
      EXPECT_EQ(trace.threads.size(), threads);
    }
    for (std::uint64_t speeds = 0; speeds < 4; ++speeds) {
      IdealMachine machine(trace, speeds);
      EXPECT_TRUE(machine.run().has_value()) << threads << " threads";
      EXPECT_LE(machine.most_alive(), threads);
    }
  }
}

TEST_P(EveryGenerator, FollowsItsSeed) {
  EXPECT_EQ(content_hash(small(8, 1)), content_hash(small(8, 1)));
  EXPECT_NE(content_hash(small(8, 1)), content_hash(small(8, 2)));
}

TEST_P(EveryGenerator, HeedsEveryParameter) {
  for (const Parameter& parameter : GetParam().parameters) {
    const auto with = [&](int value) {
      std::vector<std::string> assignments;
      if (Workload(GetParam().name, 8).has("access_bytes")) assignments = {"access_bytes=64"};
      assignments.push_back(fmt::format("{}={}", parameter.name, value));
      return content_hash(small(8, 1, assignments));
    };
    const bool is_switch = parameter.most == 1;
    const bool is_large = parameter.name == "points" || parameter.name.ends_with("cycles");
    const int high = is_large ? 4000 : 16;
    EXPECT_NE(with(is_switch ? 0 : 2), with(is_switch ? 1 : high)) << parameter.name;
  }
}

TEST(Generators, AccessesStayWithinTheWorkingSetsAndFillThem) {
  const Trace trace =
      Workload("barrier", 3, 1, {"access_bytes=128", "private_kib=2", "shared_kib=4"}).generate();
  std::map<Address, std::set<ThreadNumber>> users;
  for (const Thread& thread : trace.threads) {
    for_each_event(trace.programs[thread.program], [&](Event event, std::size_t, std::uint64_t) {
      if (event.op() != Op::Read && event.op() != Op::Write) return;
      for (Address at = 0; at < event.operand(); at += 64)
        users[(event.value() + at) / 64].insert(thread.number);
    });
  }
  std::map<std::size_t, int> lines_by_users;
  for (const auto& [line, threads] : users) ++lines_by_users[threads.size()];
  EXPECT_THAT(lines_by_users, ElementsAre(std::pair(1, 3 * 2048 / 64), std::pair(3, 4096 / 64)));
}

TEST(Generators, CallCountsAreWithinFifteenPercentOfTheThesis) {
  struct Row {  // Cataldo 2019, Table 6.4.
    const char* name;
    std::uint32_t threads;
    double barrier_waits, locks;
  };
  for (const Row& row : {Row{"bodytrack", 16, 2101, 9000},
                         {"bodytrack", 32, 4293, 10'472},
                         {"bodytrack", 64, 8677, 13'416},
                         {"streamcluster", 16, 208'048, 510},
                         {"streamcluster", 32, 364'480, 1054},
                         {"streamcluster", 64, 728'960, 2142},
                         {"facesim", 16, 0, 55'735},
                         {"facesim", 32, 0, 198'070},
                         {"facesim", 64, 0, 411'148},
                         {"x264", 16, 0, 4154},
                         {"x264", 32, 0, 4340},
                         {"x264", 64, 0, 4344}}) {
    const TraceSummary summary = summarize(Workload(row.name, row.threads).generate());
    const auto count = [&](Op op) { return static_cast<double>(summary.events[index(op)]); };
    EXPECT_NEAR(count(Op::BarrierWait), row.barrier_waits, 0.15 * row.barrier_waits) << row.name;
    EXPECT_NEAR(count(Op::Lock), row.locks, 0.15 * row.locks) << row.name;
  }
}

TEST(Generators, IdealTimesAreWithinTwentyPercentOfTheRecordings) {
  struct Row {  // As the recorder measured them.
    const char* name;
    std::uint32_t threads;
    double cycles;
    std::vector<std::string> input{};
  };
  for (const Row& row : {Row{"bodytrack", 16, 87'899'128},
                         {"bodytrack", 64, 58'239'671},
                         {"streamcluster", 16, 187'045'465},
                         {"streamcluster", 64, 109'591'777},
                         {"x264", 16, 1'015'927'203, {"frames=128"}},
                         {"x264", 64, 970'316'899, {"frames=128"}},
                         {"ferret", 62, 74'008'449}}) {
    EXPECT_NEAR(ideal_cycles(Workload(row.name, row.threads, 1, row.input).generate()) / row.cycles,
                1, 0.2)
        << row.name << row.threads;
  }
}

TEST(Generators, APresetTakesAboutAsLongAsItsTraceInTheSuite) {
  for (const char* program : {"bodytrack", "streamcluster", "x264"}) {
    const Trace emitted = shipped_recording(fmt::format("suite/{}-16", program));
    const Trace preset = Workload(fmt::format("{}-suite", program), 16).generate();
    EXPECT_NEAR(ideal_cycles(preset) / ideal_cycles(emitted), 1, 0.15) << program;
  }
}

TEST(Generators, X264HasTheThesisThreadsAndWithMoreFramesTheRecordingsLocks) {
  EXPECT_EQ(Workload("x264", 64).generate().threads.size(), 1U + 2 * 32);
  const TraceSummary summary = summarize(Workload("x264", 64, 1, {"frames=128"}).generate());
  EXPECT_NEAR(static_cast<double>(summary.events[index(Op::Lock)]), 17'319, 0.02 * 17'319);
}

TEST(Generators, FacesimComputesAsLongAsTheThesisOnSixteenThreads) {
  // Table 6.8. A worker's time is its total less its waiting, because the printed one lacks a
  // digit.
  const Trace trace = Workload("facesim", 16, 1, {"access_bytes=0"}).generate();
  const auto seconds_of = [&](std::size_t thread) {
    double cycles = 0;
    for (const Event& event : trace.programs[trace.threads[thread].program].events) {
      if (event.op() == Op::Compute) cycles += static_cast<double>(event.value());
    }
    return cycles / 1e9;
  };
  EXPECT_NEAR(seconds_of(0), 125, 3);
  EXPECT_NEAR(seconds_of(7), 139 - 34.7, 3);
}

TEST(Generators, ProducerConsumerTakesTheSumOfItsThinkTimes) {
  const Trace trace = Workload("producer-consumer", 6, 1,
                               {"rounds=10", "jitter_percent=0", "produce_cycles=700",
                                "hold_cycles=30", "consume_cycles=500"})
                          .generate();
  EXPECT_EQ(ideal_cycles(trace), 10 * (700 + 6 * 30 + 500));
  EXPECT_EQ(executed(trace, Op::CondBroadcast), 10);
  EXPECT_EQ(executed(trace, Op::CondWait), 10 * 5);
  EXPECT_EQ(executed(trace, Op::BarrierWait), 10 * 6);
}

TEST(Generators, RoundsThatCannotDifferStayFolded) {
  const Trace trace =
      Workload("lock", 4, 1, {"rounds=1000000000000", "jitter_percent=0"}).generate();
  EXPECT_EQ(executed(trace, Op::Lock), 4'000'000'000'000);
}

TEST(Generators, AMistakeIsAnsweredWithWhatWouldBeRight) {
  const auto refusal = [](const char* name, std::uint64_t threads, const std::string& assignment) {
    return input_error_of([&] { Workload(name, threads, 1, {assignment}).generate(); });
  };
  EXPECT_THAT(refusal("bodytrak", 4, "frames=1"), HasSubstr("did you mean 'bodytrack'?"));
  EXPECT_THAT(refusal("lock", 4, "round=1"), HasSubstr("did you mean 'rounds'?"));
  EXPECT_THAT(refusal("lock", 4, "rounds"), HasSubstr("rounds=1000"));
  EXPECT_THAT(refusal("lock", 4, "jitter_percent=101"), HasSubstr("from 0 to 100"));
  EXPECT_THAT(refusal("lock", 4, "rounds=-1"), HasSubstr("is '-1'"));
  EXPECT_THAT(refusal("lock", 4, "access_bytes=20000"), HasSubstr("private_kib"));
  EXPECT_THAT(refusal("lock", 0, "rounds=1"), HasSubstr("ask for 1 to"));
}

}  // namespace
}  // namespace subutai::traces
