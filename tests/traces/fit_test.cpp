#include "tests/traces/ideal_machine.hpp"
#include "tests/traces/support.hpp"
#include "traces/fit/phase_model.hpp"
#include "traces/generators/generators.hpp"

namespace subutai::traces {
namespace {

Trace fitted(const Trace& trace, std::uint64_t threads, double length = 1, std::uint64_t seed = 1) {
  return PhaseModel(trace).generate(threads, length, seed);
}

Trace four_even_workers() {
  return parse_body(
      "thread 0\nbarrier_init b 4\ncreate 1-4\njoin 1-4\n"
      "thread 1-4\nrepeat 10\ncompute 8200\nbarrier_wait b\nend");
}

TEST(Fit, SharesEachPhaseOutAmongTheNewTeam) {
  for (const std::uint64_t workers : {1, 2, 4, 16}) {
    const Trace trace = fitted(four_even_workers(), workers + 1);
    EXPECT_EQ(trace.threads.size(), workers + 1);
    EXPECT_EQ(executed(trace, Op::BarrierWait), 10 * workers);
    EXPECT_EQ(ideal_cycles(trace), 10 * (200 + 4 * 8000 / workers));
  }
}

TEST(Fit, CriticalSectionsKeepTheirLength) {
  const Trace trace = fitted(parse_body("thread 0-1\nbarrier_init b 2\ncompute 4200\nlock "
                                        "m\ncompute 300\nunlock m\nbarrier_wait b"),
                             8);
  EXPECT_EQ(ideal_cycles(trace), 200 + 1000 + 8 * 300);
}

TEST(Fit, KeepsTheRegionOfInterestOnceWhoeverMarksIt) {
  const Trace recording = parse_body(
      "thread 2\nmark roi_begin\nthread 0-3\nbarrier_init b 4\nrepeat 3\ncompute 900\n"
      "barrier_wait b\nend\nthread 0\nmark roi_end");
  for (const std::uint64_t threads : {2, 16}) {
    const Trace trace = fitted(recording, threads, 2);
    EXPECT_EQ(executed(trace, Op::Mark), 2);
    EXPECT_EQ(program_of(trace, 0).events.front().op(), Op::Mark);
  }
}

TEST(Fit, LengthMultipliesThePhases) {
  EXPECT_EQ(ideal_cycles(fitted(four_even_workers(), 5, 2.5)), 25 * 8200);
  EXPECT_EQ(ideal_cycles(fitted(four_even_workers(), 5, 0.3)), 3 * 8200);
}

TEST(Fit, AMainThreadThatTakesPartLeadsAndKeepsItsSerialWork) {
  const Trace trace =
      fitted(parse_body("thread 0\ncreate 1-3\ncompute 5000\n"
                        "thread 2\nbarrier_init b 4\n"
                        "thread 0-3\ncompute 1200\nbarrier_wait b\nthread 0\njoin 1-3"),
             8);
  EXPECT_EQ(executed(trace, Op::Create), 7);
  EXPECT_EQ(executed(trace, Op::Join), 7);
  EXPECT_EQ(ideal_cycles(trace), 5000 + 200 + 500);
}

TEST(Fit, BodytrackAtSixteenThreadsPredictsTheRecordingAtSixtyFour) {
  const Trace predicted = fitted(shipped_recording("bodytrack-16"), 64);
  const Trace real = shipped_recording("bodytrack-64");
  EXPECT_EQ(predicted.threads.size(), 64);
  EXPECT_EQ(executed(predicted, Op::BarrierWait), executed(real, Op::BarrierWait));
  EXPECT_NEAR(static_cast<double>(executed(predicted, Op::Lock)), 13'416, 0.02 * 13'416);
  EXPECT_NEAR(ideal_cycles(predicted) / ideal_cycles(real), 1, 0.15);
  for (std::uint64_t speeds = 1; speeds < 4; ++speeds) {
    EXPECT_TRUE(IdealMachine(predicted, speeds).run().has_value());
  }
}

TEST(Fit, FollowsItsSeed) {
  const Trace trace = Workload("barrier", 4, 1, {"rounds=20"}).generate();
  EXPECT_EQ(content_hash(fitted(trace, 9, 1, 1)), content_hash(fitted(trace, 9, 1, 1)));
  EXPECT_NE(content_hash(fitted(trace, 9, 1, 1)), content_hash(fitted(trace, 9, 1, 2)));
}

TEST(Fit, RefusesWhatItCannotDescribeWithTheReason) {
  EXPECT_THAT(input_error_of([] { fitted(shipped_recording("ferret-64"), 8); }),
              HasSubstr("no thread waits at a barrier"));
  const std::string pair = "thread 0-1\nbarrier_init b 2\n";
  for (const auto& [body, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"lock m\nbarrier_wait b", "t:5: cannot fit: a lock is held across this barrier_wait"},
           {"barrier_wait b\nlock m", "thread 0 ends holding a lock"},
           {"barrier_wait b\nsem_post s", "t:5: cannot fit: the trace does not say how the count"},
           {"barrier_wait b\ncond_signal c",
            "threads 0 and 1 wait at the same barriers and both signal"},
           {"thread 0\nbarrier_wait b", "no two threads"},
           {"thread 0-3\nbarrier_wait b", "opens for 2 threads but 4 use it"},
           {"barrier_wait b\nthread 2-4\nbarrier_init c 3\nbarrier_wait c", "teams of 2 and of 3"},
           {"repeat 1000000000\nbarrier_wait b\nend", "record a shorter run"},
       }) {
    const Trace trace = parse_body(pair + body);
    EXPECT_THAT(input_error_of([&] { fitted(trace, 8); }), HasSubstr(reason));
  }
}

TEST(Fit, RefusesSizesThatItCannotMake) {
  EXPECT_THAT(input_error_of([] { fitted(four_even_workers(), 1); }), HasSubstr("at least 2"));
  EXPECT_THAT(input_error_of([] { fitted(four_even_workers(), 5, 0); }), HasSubstr("above 0"));
  const Trace one_phase = parse_body("thread 0-1\nbarrier_init b 2\nbarrier_wait b");
  EXPECT_THAT(input_error_of([&] { fitted(one_phase, 2, 2); }), HasSubstr("cannot change"));
}

}  // namespace
}  // namespace subutai::traces
