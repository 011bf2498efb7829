#include "tests/support/command_line.hpp"

#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

using testing::HasSubstr;

class CommandLine : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(run("examples .").status, 0); }

  Outcome run(const std::string& arguments) const { return subutai_vp(folder, arguments); }
  Json json(const std::string& arguments) const {
    return Json::parse(run(arguments + " --json -").out);
  }

  Scratch folder;
};

TEST_F(CommandLine, RunPrintsASummaryAndNothingElse) {
  const Outcome outcome = run("run traces/bodytrack-16.trace.zst");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  for (const char* part :
       {"bodytrack-16", "synchronization", "barrier_wait", "1,964", "Most waited for"}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
}

TEST_F(CommandLine, ResultsRerunToTheSameBytes) {
  const std::string trace = " traces/ferret-64.trace.zst";
  run("run --json first.json --set core.compute_jitter=0.1 --set sync_unit.control_entries=1" +
      trace);
  run("run --json second.json --config first.json" + trace);
  const auto before_host = [&](const char* name) {
    const std::string text = read_file(folder / name);
    return text.substr(0, text.find("\"host\""));
  };
  EXPECT_THAT(before_host("first.json"), HasSubstr("\"replay\""));
  EXPECT_EQ(before_host("first.json"), before_host("second.json"));
}

TEST_F(CommandLine, EveryExampleRunsOrDeadlocksAsItsNameSays) {
  int examples = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "traces/examples")) {
    EXPECT_EQ(run("run " + entry.path().string()).status, entry.path().stem() == "deadlock" ? 3 : 0)
        << entry.path();
    ++examples;
  }
  EXPECT_GE(examples, 3);
}

TEST_F(CommandLine, AFailedRunKeepsTheOlderResults) {
  const Scratch out;
  const auto path = out.write("results.json", "older");
  EXPECT_EQ(run("run traces/examples/deadlock.trace --json " + path.string()).status, 3);
  EXPECT_EQ(read_file(path), "older");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(out.path()), {}), 1);
}

TEST_F(CommandLine, BadUsageExitsWithTwoAndSaysWhy) {
  folder.write("bad.trace", "subutai-trace 1\nthread 0\nunlock m\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "Usage"},
      {"rnu", "did you mean 'run'"},
      {"run", "an argument is missing"},
      {"run --jsno x bad.trace", "did you mean --json"},
      {"run missing.trace", "missing.trace"},
      {"run bad.trace", "bad.trace:3"},
      {"run $(seq 257)", "257 traces are too many"},
      {"run bad.trace --json bad.trace", "overwrite an input"},
      {"config --config configs/small.json --json ./configs/small.json", "overwrite an input"},
      {"run traces/ferret-64.trace.zst --json x --timeline x", "overwrite another output"},
      {"config --json a --json b", "only once"},
      {"config --json no/such/folder", "cannot write"},
      {"config extra", "unexpected argument 'extra'"},
      {"traffic --pattern unifrom", "did you mean \"uniform\""},
      {"traffic --rate 2", "--rate: found 2"},
      {"traffic --rate " + std::string(50'000, '[') + std::string(50'000, ']'), "nested more than"},
      {"traffic --cycles many", "--cycles: found \"many\""},
  };
  for (const auto& [arguments, message] : cases) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(CommandLine, AFullDiskIsAnError) { EXPECT_EQ(run("config >/dev/full").status, 1); }

/// Runs a shell script in which $vp is the program and `out` holds an older file, alone in its
/// folder. Expects it to be so afterwards, and returns what the script printed.
std::string printed_without_harm(const Scratch& folder, const std::string& script) {
  const Scratch target;
  const auto older = target.write("out", "older");
  const std::string command =
      fmt::format("cd '{}'; vp='{}'; out='{}'; {{ {}; }} 2>&1 | cat >printed",
                  folder.path().string(), SUBUTAI_PROGRAM, older.string(), script);
  EXPECT_EQ(std::system(command.c_str()), 0);
  EXPECT_EQ(read_file(older), "older") << script;
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(target.path()), {}), 1) << script;
  return read_file(folder / "printed");
}

TEST_F(CommandLine, AWriteThatFailsHalfWayKeepsTheOlderFile) {
  for (const char* command : {
           "run traces/examples/queue.trace --json",
           "run traces/examples/queue.trace --timeline",
           "run traces/examples/queue.trace --vcd",
           "compare traces/examples/queue.trace --json",
           "generate bodytrack --threads 4 -o",
           "fit traces/bodytrack-16.trace.zst -o",
       }) {
    EXPECT_THAT(
        printed_without_harm(
            folder, fmt::format("ulimit -f 1; \"$vp\" {} \"$out\"; echo status $?", command)),
        HasSubstr("out: File too large\nstatus 1"));
  }
}

TEST_F(CommandLine, AnInterruptKeepsTheOlderFile) {
  // The pipe opens only after the draft has, and the program then waits to read from it.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU}) {
    const std::string script = fmt::format(
        "ulimit -c 0; mkfifo pipe{0}; env --default-signal \"$vp\" run pipe{0} --json \"$out\" & "
        "exec 3>pipe{0}; kill -{0} $!; wait $!; echo status $?",
        signal);
    EXPECT_THAT(printed_without_harm(folder, script),
                HasSubstr(fmt::format("status {}", 128 + signal)));
  }
}

TEST_F(CommandLine, ARecordingThatWasCutShortGoesBesideTheOlderTrace) {
  folder.write("t.trace", "older");
  const std::string interrupted = "record -o t.trace -- sh -c 'kill $$'";
  EXPECT_EQ(run(interrupted).status, 128 + SIGTERM);
  EXPECT_THAT(run(interrupted).err, HasSubstr("recorded partial2-t.trace"));
  EXPECT_EQ(read_file(folder / "t.trace"), "older");
  EXPECT_EQ(run("inspect partial1-t.trace").status, 0);
  EXPECT_EQ(run("record -o t.trace -- sh -c 'exit 7'").status, 7);
  EXPECT_EQ(run("inspect t.trace").status, 0);
}

TEST_F(CommandLine, ARecordingWithNoRoomForItsLogKeepsTheOlderTrace) {
  // The program leaves what a full disk would: an empty log.
  EXPECT_THAT(printed_without_harm(folder, R"("$vp" record -o "$out" -- sh -c '
                  cd "$SUBUTAI_RECORD_FOLDER" && find . -name "*.log" -delete && : >0.log')"),
              HasSubstr("has no room for the log"));
}

TEST_F(CommandLine, AClosedPipeKeepsTheOlderFile) {
  EXPECT_THAT(
      printed_without_harm(folder,
                           "(env --default-signal \"$vp\" run traces/bodytrack-16.trace.zst --json "
                           "\"$out\" --timeline /dev/stdout; echo status $? >&2) | true"),
      HasSubstr(fmt::format("status {}", 128 + SIGPIPE)));
}

TEST_F(CommandLine, WritingToARedirectedStreamKeepsWhatItHeld) {
  folder.write("log", "earlier\n");
  run("config --json /dev/stderr 2>>log");
  EXPECT_THAT(read_file(folder / "log"), testing::StartsWith("earlier\n{"));
}

TEST_F(CommandLine, ExamplesNeverOverwritesAChangedFile) {
  EXPECT_EQ(run("examples .").status, 0);
  folder.write("configs/small.json", "mine");
  EXPECT_EQ(run("examples .").status, 2);
  EXPECT_EQ(read_file(folder / "configs/small.json"), "mine");
}

TEST_F(CommandLine, InspectCountsARecording) {
  const Json counts = json("inspect traces/bodytrack-64.trace.zst");
  EXPECT_EQ(counts["threads"], 64);
  EXPECT_EQ(counts["events"]["lock"], 13416);
  EXPECT_EQ(counts["compute_cycles"], 538004404);
}

TEST_F(CommandLine, LatencyTableFollowsTheClockAndTheScratchpad) {
  const Json table = json("latency-table --set clock_mhz=500 --set sync_unit.spm_cycles=3");
  EXPECT_EQ(table["scenarios"]["lock.free"]["busy_ns"], 2 * (5 + 2 * 3 + 1));
}

TEST_F(CommandLine, TrafficOnOneTileHasTheZeroLoadLatency) {
  const Json result = json(
      "traffic --pattern uniform --rate .001 --packet-flits 1 --cycles 50000 --set mesh.width=1 "
      "--set mesh.height=1");
  EXPECT_EQ(result["avg_packet_latency"], 1 + 4);
  EXPECT_EQ(result["avg_hops"], 0);
  EXPECT_EQ(result["saturated"], 0);
  EXPECT_EQ(result["warnings"], Json::array());
}

TEST_F(CommandLine, TrafficWithoutAPacketShowsNoLatency) {
  const Outcome outcome = run("traffic --rate 0");
  EXPECT_THAT(outcome.out, HasSubstr("Packet latency   not measured"));
  EXPECT_THAT(outcome.err, HasSubstr("warning: no packet was measured"));
  EXPECT_TRUE(json("traffic --rate 0")["avg_packet_latency"].is_number());
}

TEST_F(CommandLine, TrafficWarnsOfASaturatedMesh) {
  EXPECT_THAT(json("traffic --pattern hotspot --rate 0.5 --cycles 500")["warnings"].dump(),
              HasSubstr("the mesh is saturated"));
  EXPECT_THAT(json("traffic --rate 0.4 --cycles 500 --set noc.model=fast")["warnings"].dump(),
              HasSubstr("too busy for noc.model=fast"));
}

}  // namespace
}  // namespace subutai::test
