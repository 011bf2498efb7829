#include <map>

#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Pair;
using testing::StartsWith;
using Findings = std::map<std::string, std::string>;

// From the examples of the SHA-256 standard.
constexpr const char* hash_of_abc =
    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
constexpr const char* hash_of_nothing =
    "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

Launch privately_in(const Scratch& folder) {
  return {.options = {"--private-files"}, .folder = folder.path()};
}

Execution file_tool(std::vector<std::string> words, const Launch& launch = {}) {
  words.insert(words.begin(), guest("file_tool"));
  return simulate(words, launch);
}

Findings findings(const Execution& run, const char* list) {
  Findings all;
  for (const nlohmann::json& file : run.application().at("program").at(list))
    all.emplace(file.at("path"), file.at("hash").is_null() ? "" : file.at("hash"));
  return all;
}

Findings files_in(const Scratch& folder) {
  Findings all;
  for (const auto& entry : fs::directory_iterator(folder.path()))
    all[entry.path().filename()] = read_file(entry.path());
  return all;
}

TEST(Files, CallsAnswerAsLinuxDoesAndAPrivateViewCannotBeToldApart) {
  const std::string old(40'000, 'x');
  const Scratch emulated;
  const Scratch shared;
  const Scratch kept;
  for (const Scratch* folder : {&emulated, &shared, &kept}) folder->write("old", old);
  const std::vector command{guest("file_calls")};
  const Outcome expected = emulate(command, {.folder = emulated.path()});
  ASSERT_EQ(expected.status, 0) << expected.out;

  const Execution on_host = simulate(command, {.folder = shared.path()});
  EXPECT_EQ(on_host.out, expected.out);
  EXPECT_TRUE(files_in(shared) == files_in(emulated));

  const Execution in_private = simulate(command, privately_in(kept));
  EXPECT_EQ(in_private.out, expected.out);
  EXPECT_TRUE(files_in(kept) == (Findings{{"old", old}}));
  EXPECT_EQ(findings(in_private, "outputs"), findings(on_host, "outputs"));
  EXPECT_EQ(in_private.results.at("total_ns"), on_host.results.at("total_ns"));
}

TEST(Files, ThreadsWaitForPipesCountersAndPollsAsOnLinux) {
  expect_same_as_qemu({guest("pipes")});
  expect_same_as_qemu({guest("pipes")}, {.settings = {"mesh.width=1", "mesh.height=1"}});
}

TEST(Files, ReadingAPipeThatNobodyWritesIsADeadlock) {
  const Execution run = simulate({guest("pipes"), "stuck"});
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("data in a pipe"));
}

TEST(Files, ExtremeArgumentsGiveTheSameAnswersInBothViews) {
  const Scratch folder;
  const Execution in_private = simulate({guest("odd_file_calls")}, privately_in(folder));
  ASSERT_EQ(in_private.status, 0) << in_private.err;
  EXPECT_GT(std::stoi(in_private.out), 200) << "so many calls should succeed";
  EXPECT_TRUE(fs::is_empty(folder.path()));
  EXPECT_EQ(simulate({guest("odd_file_calls")}).out, in_private.out);
}

TEST(Files, ACopyInAnotherFolderGivesTheSameRun) {
  const Scratch scratch;
  std::vector<Execution> runs;
  for (const std::string top : {"a", "a/much/longer/name"}) {
    fs::create_directories(scratch / (top + "/work"));
    fs::copy(guest("file_tool"), scratch / top);
    scratch.write(top + "/above", "found\n");
    for (const char* name : {"/work/z", "/work/b", "/work/m"}) scratch.write(top + name, name);
    scratch.write(fmt::format("{}/work/.subutai-{}.part", top, top.size()), "a draft of results");
    fs::permissions(scratch / (top + "/work/b"), top == "a" ? fs::perms{0600} : fs::perms{0755});
    runs.push_back(simulate({scratch / (top + "/file_tool"), "ls", ".", "catreal", "../above",
                             "stat", "b", "real", ".", "real", "/proc/self/exe"},
                            {.folder = scratch / (top + "/work")}));
  }
  EXPECT_THAT(runs[0].out, StartsWith(". .. b m z \nfound\n"));
  EXPECT_EQ(runs[0].out, runs[1].out);
  EXPECT_EQ(runs[0].application(), runs[1].application());
}

TEST(Files, TheSysrootComesFirstAndKeepsItsLinksInside) {
  const Scratch sysroot;
  const Scratch user;
  const std::string both = user.write("both", "host\n");
  const std::string host_only = user.write("host-only", "host\n");
  fs::create_directories(sysroot / user.path().relative_path().string());
  sysroot.write(both.substr(1), "sysroot\n");
  fs::create_symlink(both, sysroot / "inside");
  fs::create_symlink(host_only, sysroot / "outside");
  const Execution run = file_tool(
      {"cat", both, "cat", host_only, "cat", "/inside", "cat", "/outside", "append", "/inside"},
      {.options = {"--sysroot", sysroot.path()}});
  EXPECT_EQ(run.out, "sysroot\nhost\nsysroot\n/outside: ENOENT\n/inside: EROFS\n");
}

TEST(Files, TheHostsSettingsShowOnlyIfAnArgumentNamesThem) {
  const Scratch folder;
  fs::create_symlink("/etc/passwd", folder / "link");
  EXPECT_EQ(file_tool({"cat", "link"}, {.folder = folder.path()}).out, "link: ENOENT\n");
  EXPECT_EQ(file_tool({"cat", "/etc/passwd"}).out, read_file("/etc/passwd"));
}

TEST(Files, ProcAndSysDescribeTheSimulatedMachine) {
  const Execution run =
      file_tool({"cat", "/sys/devices/system/cpu/online", "cat", "/proc/cpuinfo", "cat",
                 "/proc/meminfo", "cat", "/proc/self/maps", "cat", "/proc/self/status"},
                {.settings = {"mesh.width=3", "mesh.height=2", "limits.memory_mib=100"}});
  EXPECT_THAT(run.out, StartsWith("0-5\n"));
  for (const char* part : {"processor\t: 5\n", "MemTotal: 102400 kB", "[stack]", "Threads:\t1\n"})
    EXPECT_THAT(run.out, HasSubstr(part));
  EXPECT_THAT(run.out, testing::Not(HasSubstr("processor\t: 6\n")));
}

TEST(Files, RandomBytesFollowTheSeed) {
  const auto drawn = [](const char* seed) {
    return file_tool({"head", "/dev/urandom"}, {.settings = {seed}}).out;
  };
  const std::string first = drawn("seed=1");
  EXPECT_EQ(drawn("seed=1"), first);
  EXPECT_NE(drawn("seed=2"), first);
}

TEST(Files, TheReportNamesWhatWasReadAndWritten) {
  const Scratch folder;
  for (const char* name : {"read", "sized", "gone"}) folder.write(name, "abc");
  fs::create_directory(folder / "empty");
  fs::create_symlink("read", folder / "link");
  Launch launch = privately_in(folder);
  launch.input = "abc";
  const Execution run =
      file_tool({"cat", "link", "stat", "sized", "ls", "empty", "cat", "none", "cat", "/dev/stdin",
                 "rm", "gone", "append", "temporary", "mv", "temporary"},
                launch);
  EXPECT_THAT(findings(run, "inputs"),
              IsSupersetOf(Findings{{"<stdin>", hash_of_abc},
                                    {"empty", std::string("list:") + hash_of_nothing},
                                    {"link", "link:read"},
                                    {"none", ""},
                                    {"read", hash_of_abc},
                                    {"sized", "size:3"}}));
  EXPECT_THAT(findings(run, "inputs"), Contains(testing::Key("$ORIGIN/file_tool")));
  EXPECT_THAT(findings(run, "outputs"),
              ElementsAre(Pair("<stderr>", hash_of_nothing), testing::Key("<stdout>"),
                          Pair("gone", ""), Pair("moved", hash_of_abc)));
}

TEST(Files, TooMuchPrivateOutputEndsTheProgramAndNamesTheSetting) {
  const Scratch folder;
  Launch launch = privately_in(folder);
  launch.settings = {"limits.memory_mib=4"};
  const Execution run = file_tool({"flood", "large"}, launch);
  EXPECT_EQ(run.status, 5);
  EXPECT_THAT(run.err, HasSubstr("large; raise limits.memory_mib"));
}

TEST(Files, ChmodDoesNotPublishASecretOnTheHost) {
  const Scratch folder;
  fs::permissions(folder.write("secret", ""), fs::perms{0600});
  EXPECT_THAT(file_tool({"publish", "secret", "stat", "secret"}, {.folder = folder.path()}).out,
              HasSubstr(" 100666 "));
  EXPECT_EQ(fs::status(folder / "secret").permissions(), fs::perms{0600});
}

}  // namespace
}  // namespace subutai::test
