#include "tests/traces/support.hpp"
#include "traces/fit/phase_model.hpp"
#include "traces/idioms.hpp"
#include "traces/writer.hpp"

namespace subutai::traces {
namespace {

Trace team_with_header(const std::string& header) {
  return parse_body(header + "\nthread 0-1\nbarrier_init b 2\ncompute 1000\nbarrier_wait b");
}

TEST(TimeBase, SurvivesFittingAndWriting) {
  const test::Scratch scratch;
  for (const auto& [header, expected] : std::vector<std::pair<std::string, TimeBase>>{
           {"# Time base: cycles", {}},
           {"# Time base: host instructions, 1.25 cycles each", {TimeUnit::HostInstructions, 1.25}},
           {"# Time base: host nanoseconds, 3 cycles each\n# Recorded natively: a",
            {TimeUnit::HostNanoseconds, 3}},
           {"# Recorded natively: a", {TimeUnit::HostNanoseconds, 1}}}) {
    const Trace trace = team_with_header(header);
    EXPECT_EQ(trace.time_base, expected) << header;
    write_trace(PhaseModel(trace).generate(4), scratch / "fitted.trace");
    EXPECT_EQ(read_trace(scratch / "fitted.trace").time_base, expected) << header;
  }
}

TEST(TimeBase, AShortPauseInHostTimeIsNoWorkThatAPollerWaitedFor) {
  // Two threads take turns at a mutex, and the first pauses before its last turn.
  const auto warnings = [](const std::string& base, int pause) {
    std::string body = "# Time base: " + base;
    for (int thread = 0; thread < 2; ++thread) {
      body += fmt::format("\nthread {}", thread);
      for (int pass = 0; pass < 30; ++pass) {
        body += fmt::format("\ncompute {}\nlock m rank {}\nunlock m",
                            thread == 0 && pass == 29 ? pause : 50, 2 * pass + thread);
      }
    }
    return warnings_about(parse_body(body));
  };
  const std::string host = "host nanoseconds, 7 cycles each";
  EXPECT_THAT(warnings(host, 20'000), testing::IsEmpty());
  EXPECT_THAT(warnings(host, 200'000), ElementsAre(HasSubstr("poll under mutex 'm'")));
  EXPECT_THAT(warnings("cycles", 20'000), ElementsAre(HasSubstr("poll under mutex 'm'")));
}

TEST(TimeBase, OnlyARecordingThatIsNotScaledHasANote) {
  EXPECT_THAT(notes_about(shipped_recording("ferret-64")), ElementsAre(HasSubstr("one cycle")));
  EXPECT_THAT(notes_about(team_with_header("")), testing::IsEmpty());
  EXPECT_THAT(notes_about(team_with_header("# Recorded a\n# Time base: cycles")),
              testing::IsEmpty());
}

TEST(TimeBase, AnyOtherTextIsIgnoredWithAWarning) {
  for (const std::string factor : {"0", "-1", "nan", "1e7", "", "two"}) {
    const Trace trace =
        team_with_header("# Time base: host nanoseconds, " + factor + " cycles each");
    EXPECT_EQ(trace.time_base, std::nullopt) << factor;
    EXPECT_THAT(trace.warnings, ElementsAre(HasSubstr("is ignored"))) << factor;
  }
}

TEST(TimeBase, ChangesTheContentHashOnlyByItsFactor) {
  const std::string plain = content_hash(team_with_header(""));
  EXPECT_EQ(content_hash(team_with_header("# Recorded natively: a")), plain);
  EXPECT_NE(content_hash(team_with_header("# Time base: host nanoseconds, 2 cycles each")), plain);
}

}  // namespace
}  // namespace subutai::traces
