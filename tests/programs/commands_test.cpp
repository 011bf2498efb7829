// How run, compare, advise and inspect take programs.

#include "tests/programs/harness.hpp"
#include "tests/support/program_settings.hpp"

namespace subutai::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

class Commands : public testing::Test {
 protected:
  /// Three threads each add up the numbers below 60.
  static constexpr const char* tally = "tally 5310\n";

  Commands() {
    copy_file(std::filesystem::path(guest("errand")), folder / "errand");
    folder.write("chip.json", R"({"mesh": {"width": 2, "height": 2}})");
    folder.write("t.trace", "subutai-trace 1\nthread 0-3\nlock m\ncompute 90000\nunlock m\n");
  }

  /// A shell script, in which `vp COMMAND` runs on a small chip and leaves its JSON for results().
  Outcome shell(const std::string& script) const {
    const std::string function = fmt::format(
        R"(vp() {{ c=$1; shift; timeout 60 '{}' $c --config chip.json --json r.json "$@"; }}; )",
        SUBUTAI_PROGRAM);
    return run_on_host({"bash", "-c", function + script}, {.folder = folder.path()});
  }
  json results() const { return json::parse(read_file(folder / "r.json")); }
  void describe(const std::string& name, const std::string& keys) const {
    folder.write(name, R"({"format": "subutai-program 1", )" + keys + "}");
  }

  Scratch folder;
};

TEST_F(Commands, StandardOutputHasOnlyTheProgramsOutputOrOnlyJson) {
  const Outcome plain = subutai_vp(folder, "run -- ./errand --json -");
  EXPECT_EQ(plain.out, "--json\n-\n");
  EXPECT_THAT(plain.err, HasSubstr("instructions"));

  const Outcome with_json = subutai_vp(folder, "run --json - -- errand greeting");
  EXPECT_EQ(json::parse(with_json.out)["applications"][0]["exit_status"], 0);
  EXPECT_THAT(with_json.err, ContainsRegex("^greeting\n.*instructions"));
}

TEST_F(Commands, AFileIsTakenForWhatItHoldsWhereverItStands) {
  describe("described.trace", R"("program": "errand", "arguments": ["first"])");
  EXPECT_EQ(shell("vp run -- described.trace second").out, "first\nsecond\n");
  EXPECT_EQ(shell("cp errand elf.json && vp compare elf.json").status, 0);
  EXPECT_EQ(results()["baseline"], "native");
  EXPECT_THAT(shell("vp run -- t.trace t.trace").out, HasSubstr("Application"));
  EXPECT_EQ(results()["applications"].size(), 2U);
}

TEST_F(Commands, AProgramFileWorksFromAnotherFolderAndOptionsWinOverIt) {
  create_directory(folder / "suite");
  folder.write("suite/in", "from stdin\n");
  folder.write("suite/data", "from data\n");
  describe("suite/p.json", R"("program": "../errand", "stdin": "in", "stdout": "out",
      "arguments": ["cat", "consume", "data", "variable", "A", "variable", "B", "variable", "HOME"],
      "environment": {"A": "file", "B": "file"})");
  EXPECT_EQ(shell("vp run --env B=option suite/p.json").out, "");
  EXPECT_EQ(read_file(folder / "suite/out"), "from stdin\nfrom data\nfile\noption\nunset\n");
  EXPECT_TRUE(exists(folder / "suite/consumed"));
}

TEST_F(Commands, BothStreamsCanShareOneFile) {
  const Outcome outcome = shell("vp run --stdout log --stderr ./log --strace -- errand complain a");
  EXPECT_EQ(read_file(folder / "log"), "complaint\na\n");
  EXPECT_THAT(outcome.err, HasSubstr("exit_group"));
}

TEST_F(Commands, AFailedProgramGivesStatusFiveAndItsResults) {
  const Outcome exited = shell("vp run -- errand exit 3");
  EXPECT_EQ(exited.status, 5);
  EXPECT_THAT(exited.err, HasSubstr("errand exited with status 3"));
  EXPECT_EQ(results()["applications"][0]["exit_status"], 3);

  const Outcome faulted = shell("vp compare --backends native,ideal -- errand wild");
  EXPECT_EQ(faulted.status, 5);
  EXPECT_THAT(faulted.err, AllOf(HasSubstr("go_wild"), HasSubstr("0x18")));
  EXPECT_EQ(results()["runs"]["ideal"]["applications"][0]["exit_status"],
            emulate({guest("errand"), "wild"}).status);
}

TEST_F(Commands, BadInputIsRefusedAndNothingIsLost) {
  folder.write("kept", "precious");
  folder.write("script", "#!/bin/sh\n");
  describe("p.json", R"("program": "errand", "stdin": "kept")");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"run errand 64", "-- PROGRAM ARG"},
      {"run -- absent", "riscv64-linux-gnu-gcc"},
      {"run --stdout kept -- /bin/true", "record"},
      {"run -- ./script", "is a script"},
      {"run chip.json", "--config"},
      {"run --env A -- errand", "NAME=VALUE"},
      {"run --env A=b t.trace", "for programs"},
      {"run --sysroot absent -- errand", "no folder 'absent'"},
      {"run --stdin absent --stdout kept -- errand", "cannot read absent"},
      {"run --stdout kept p.json", "would overwrite"},
      {"run --timeline errand p.json", "would overwrite"},
      {"run --stdout kept -- errand consume kept", "would overwrite"},
      {"run --stdout kept --set sync.backend=native errand t.trace", "native"},
      {"compare --stdout kept --backends futex,rcl -- errand", "--emit-trace"}};
  for (const auto& [command, message] : cases) {
    const Outcome outcome = subutai_vp(folder, command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << command;
    EXPECT_EQ(read_file(folder / "kept"), "precious") << command;
  }
}

TEST_F(Commands, ProgramsAndTracesShareTheChipAndAreAlsoTimedAlone) {
  folder.write("data", "once\n");
  describe("p.json", R"("program": "errand", "arguments": ["cat", "consume", "data", "work"])");
  const Outcome together = shell("echo piped | vp run --set report.slowdowns=true p.json t.trace");
  EXPECT_EQ(together.out, fmt::format("piped\nonce\n{}", tally)) << together.err;
  const json applications = results()["applications"];
  EXPECT_GT(applications[0]["slowdown"], 1);
  EXPECT_GT(applications[1]["alone_ns"], 4 * 90000);

  std::uint64_t sum = 0;
  for (const json& thread : applications[0]["threads"]) {
    EXPECT_GT(thread["instructions"], 60);
    sum += thread["instructions"].get<std::uint64_t>();
  }
  EXPECT_EQ(applications[0]["instructions"], sum);
}

TEST_F(Commands, CompareGivesEachRunTheSameInputAndLeavesFilesAlone) {
  folder.write("data", "file\n");
  for (const char* input : {"seq 3000 |", "seq 3000 >in; <in"}) {
    const Outcome outcome = shell(fmt::format("{} vp compare -- errand cat consume data", input));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, shell("seq 3000; echo file").out);
    EXPECT_EQ(results()["warnings"], json::array());
    EXPECT_EQ(read_file(folder / "data"), "file\n");
    EXPECT_FALSE(exists(folder / "consumed"));
  }
}

TEST_F(Commands, InputThatTheProgramIgnoresIsNeitherAwaitedNorTaken) {
  EXPECT_EQ(shell("mkfifo open; vp compare -- errand done <>open").out, "done\n");
  EXPECT_EQ(shell("echo later | { vp compare -- errand done; cat; }").out, "done\nlater\n");
}

TEST_F(Commands, CompareSaysWhenOutputsDifferAndGivesTheRegionsSpeedup) {
  const Outcome outcome =
      shell("vp compare --backends futex,ideal --set region.function=work -- errand work time");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("Region of interest"),
                                 ContainsRegex("warning: the outputs differ.*<stdout>")));
  const json runs = results()["runs"];
  EXPECT_LT(runs["futex"]["region_ns"], runs["futex"]["total_ns"]);
  EXPECT_EQ(results()["region_speedups"]["ideal"],
            runs["futex"]["region_ns"].get<double>() / runs["ideal"]["region_ns"].get<double>());
}

TEST_F(Commands, AdviceForAProgramHoldsWhenItIsFollowed) {
  folder.write("data", "file\n");
  const std::string program = " -- errand cat consume data work";
  const Outcome outcome =
      shell("echo piped | vp advise --set mesh.height=1 --set region.function=work -o best.json" +
            program);
  EXPECT_EQ(outcome.out, fmt::format("piped\nfile\n{}", tally)) << outcome.err;
  const json advice = results();
  EXPECT_EQ(advice["trials"].back()["name"], "native");
  EXPECT_THAT(advice["locks"].dump(), HasSubstr("tally_lock"));
  for (const json& trial : advice["trials"]) EXPECT_EQ(trial["error"], nullptr) << trial["name"];

  EXPECT_EQ(shell("echo piped | vp run --config best.json --private-files" + program).status, 0);
  EXPECT_EQ(results()["region_ns"], advice["best"]["region_ns"]);
  EXPECT_TRUE(exists(folder / "data"));
}

TEST_F(Commands, TheTimelineAndTheWaveformsShowAProgramsLocks) {
  EXPECT_EQ(shell("vp run --timeline t.json --vcd u.vcd -- errand work").out, tally);
  const json timeline = json::parse(read_file(folder / "t.json"));
  EXPECT_EQ(
      std::ranges::count_if(timeline["traceEvents"],
                            [](const json& event) { return event["name"] == "lock tally_lock"; }),
      3 * 60);
  EXPECT_GT(std::ranges::count(read_file(folder / "u.vcd"), '\n'), 3 * 60);
}

TEST_F(Commands, InspectDescribesAProgramWithoutRunningIt) {
  const Outcome outcome = subutai_vp(folder, "inspect -- errand exit 3");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, ContainsRegex("static riscv64 program.*exit 3"));
}

TEST(EveryProgramSetting, ChangesSomeResult) {
  using Settings = std::vector<std::string>;
  const auto results_with = [](Settings settings, const Settings& change) {
    settings.insert(settings.end(), {"mesh.width=2", "mesh.height=2", "sync.backend=native"});
    settings.insert(settings.end(), change.begin(), change.end());
    json results = simulate({guest("errand"), "touch", "work"}, {.settings = settings}).results;
    EXPECT_TRUE(results.is_object()) << settings.back();
    results["config"] = results["host"] = nullptr;
    return results;
  };
  const std::map<std::string, Settings> contexts = {
      {"core.slow_factor", {"core.slow_tiles=[0]"}},
      {"region.timed_outside", {"region.function=work"}},
      {"region.warm_caches", {"region.function=work", "region.timed_outside=false"}}};
  std::map<Settings, json> baselines;
  for (const auto& [key, value] : program_settings) {
    const Settings context = contexts.contains(key) ? contexts.at(key) : Settings();
    if (!baselines.contains(context)) baselines[context] = results_with(context, {});
    EXPECT_TRUE(results_with(context, {fmt::format("{}={}", key, value)}) != baselines[context])
        << key << " changed nothing";
  }
}

}  // namespace
}  // namespace subutai::test
