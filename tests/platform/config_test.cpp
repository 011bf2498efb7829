#include <gmock/gmock.h>

#include "tests/support/platform.hpp"
#include "tests/support/scratch.hpp"

namespace subutai::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

Json resolve(const std::vector<std::string>& contents, const Settings& settings = {}) {
  const Scratch scratch;
  std::vector<std::string> files;
  files.reserve(contents.size());
  for (const std::string& content : contents)
    files.push_back(scratch.write(fmt::format("{}.json", files.size()), content));
  return to_json(platform::load_config(files, settings));
}

TEST(Config, DefaultsToTheThesisMeshAndUnit) {
  const Json config = resolve({});
  EXPECT_EQ(config["mesh"], Json::parse(R"({"width": 8, "height": 8})"));
  EXPECT_EQ(config["sync_unit"]["queue_entries"], 122);
  EXPECT_EQ(config["sync"]["backend"], "subutai");
}

TEST(Config, LaterFilesWinAndAssignmentsWinOverFiles) {
  const Json config = resolve({R"({"mesh": {"width": 2, "height": 3}, "seed": 4})",
                               R"({"mesh.height": 5, "seed": 6} // why)"},
                              {"seed=1e3"});
  EXPECT_EQ(config["mesh"]["width"], 2);
  EXPECT_EQ(config["mesh"]["height"], 5);
  EXPECT_EQ(config["seed"].dump(), "1000");
}

TEST(Config, MapsMergeAndNullRemovesAnEntry) {
  const Json config = resolve({R"({"sync": {"overrides": {"a": "futex", "b": "futex"}}})"},
                              {"sync.overrides.a=null", "sync.overrides.pool.lock=ideal"});
  EXPECT_EQ(config["sync"]["overrides"], Json::parse(R"({"b": "futex", "pool.lock": "ideal"})"));
}

TEST(Config, ReadsBackWhatItPrints) {
  const Json config =
      resolve({}, {"sync_unit.tiles=[1,2]", "os.backend_costs.futex.switch_cycles=9",
                   "limits.simulated_ms=0.5", "sync.placement=first_user"});
  EXPECT_EQ(resolve({config.dump()}), config);
  EXPECT_EQ(resolve({Json{{"format", "subutai-results 1"}, {"config", config}}.dump()}), config);
}

TEST(Config, ReadsFilesAsWindowsSavesThem) {
  using namespace std::string_literals;
  EXPECT_EQ(resolve({"\xef\xbb\xbf{\r\n\t\"seed\": 7\r\n}\r\n"})["seed"], 7);
  std::string utf16 = "\xff\xfe";
  for (const char letter : R"({"seed": 7})"s) utf16 += {letter, '\0'};
  EXPECT_EQ(resolve({utf16})["seed"], 7);
}

TEST(Config, IgnoresSpacesAroundAnAssignment) {
  EXPECT_EQ(resolve({}, {" sync.backend = futex\r"})["sync"]["backend"], "futex");
}

TEST(Config, ResultsMayBeLargerThanAConfiguration) {
  const std::string results = R"({"format": "subutai-results 1",)" + std::string(17 << 20, ' ') +
                              R"("config": {"seed": 7}})";
  EXPECT_EQ(resolve({results})["seed"], 7);
}

TEST(Config, EveryShippedFileLoads) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_file("configs"))) {
    if (entry.path().filename() == "schema.json") continue;
    EXPECT_NE(to_json(platform::load_config({entry.path()}, {})), resolve({})) << entry.path();
    ++files;
  }
  EXPECT_GE(files, 3);
}

TEST(Config, ABadFileIsNamedWithItsKeyAndTheFix) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"mesh": {"widht": 4}})", "unknown key 'mesh.widht'; did you mean 'mesh.width'?"},
      {R"({"sync_units": {}})", "did you mean 'sync_unit'?"},
      {R"({"sync": {"queue_entries": 4}})", "did you mean 'sync_unit.queue_entries'?"},
      {R"({"mesh": {"width": 33}})",
       "mesh.width: found 33, but it must be a whole number from 1 to 32"},
      {R"({"mesh": {"width": 2.5}})", "found 2.5"},
      {R"({"mesh": {"width": -1}})", "found -1"},
      {R"({"mesh": {"width": "4"}})", "found \"4\""},
      {R"({"mesh": 4})", "group of settings such as mesh.width"},
      {R"({"core": {"compute_jitter": -0.5}})", "a number from 0 to 1"},
      {R"({"sync": {"backend": "futx"}})", "did you mean \"futex\"?"},
      {R"({"sync": {"overrides": {"m": 3}}})", "sync.overrides.m: found 3"},
      {R"({"seed": 1, "seed": 2})", "'seed' stands twice"},
      {R"({"mesh": {"width": 1, "width": 1}})", "'mesh.width' stands twice"},
      {R"({"mesh": {"width": 2}, "mesh.width": 4})", "'mesh.width' stands twice"},
      {R"({"sync.overrides": {"m": "mcs"}, "sync.overrides.m": "clh"})",
       "overrides.m' stands twice"},
      {std::string("{}\0{}", 5), "binary data"},
      {std::string((16 << 20) + 1, ' '), "larger than 16 MiB"},
      {"{\n\"seed\": 1,\n}", "line 3"},
      {"", "not valid JSON"},
      {"{\n\u00a0\"seed\": 1}", "line 2, column 1: found '<U+00A0>'"},
      {"{\u201cseed\u201d: 1}", "found '\u201c'; use straight quotes"},
      {"{\"seed\u00a0\": 1}", "unknown key 'seed<U+00A0>'"},
      {"[]", "a configuration is an object"},
      {std::string(1000, '['), "nested more than"},
      {R"({"format": "subutai-results 9"})", "subutai-results 1"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT(error_of([&] { resolve({one.first}); }),
                AllOf(StartsWith("2: "), HasSubstr("0.json"), HasSubstr(one.second)));
  }
}

TEST(Config, SettingsAreCheckedAgainstEachOther) {
  const std::vector<std::pair<Settings, std::string>> cases = {
      {{"sync_unit.tiles=[64]"}, "no tile 64 on a 8x8 mesh"},
      {{"sync_unit.tiles=[3,3]"}, "listed twice"},
      {{"sync_unit.tiles=[3]", "sync.home_tiles.m=4"},
       "sync.home_tiles.m: tile 4 has no sync unit"},
      {{"sync_unit.tiles=[3]", "sync.placement=fixed"}, "sync.fixed_tile"},
      {{"memory.controller_tiles=[]"}, "at least one"},
      {{"os.thread_cores.0=64"}, "os.thread_cores.0"},
      {{"cache.l2.ways=3"}, "cache.l2.ways: 3 does not divide"},
      {{"mesh.width=32", "mesh.height=32", "cache.l2.size_kib=65536"}, "sets in all"},
      {{"mesh.width"}, "expected KEY=VALUE"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT(error_of([&] { resolve({}, one.first); }),
                AllOf(StartsWith("2: "), HasSubstr(one.second)));
  }
}

TEST(Config, TheUnitsSettingsNeedFitTogetherOnlyWhereAUnitIsUsed) {
  for (const char* setting :
       {"sync.placement=fixed", "sync.home_tiles.m=0", "sync_unit.slow_tiles=[0]"}) {
    const Settings baseline = {"sync.backend=futex", "sync_unit.tiles=[]", setting};
    EXPECT_EQ(error_of([&] { simulate("thread 0\nlock m\nunlock m", baseline); }), "no error");
    for (const char* use :
         {"sync.backend=subutai", "sync.overrides.m=subutai", "orwl.implementation=unit"}) {
      EXPECT_THAT(error_of([&] { resolve({}, baseline + Settings{use}); }), StartsWith("2: "))
          << setting << ' ' << use;
    }
  }
}

TEST(Config, NamesAreCheckedAgainstTheTrace) {
  const auto error_with = [](const std::string& setting) {
    return error_of([&] { simulate("thread 0\nlock tally\nunlock tally", {setting}); });
  };
  EXPECT_EQ(error_with("sync.overrides.taly=futex"),
            "2: sync.overrides: no trace has an object 'taly'; did you mean 'tally'?");
  EXPECT_THAT(error_with("os.thread_cores.1=0"),
              StartsWith("2: os.thread_cores: no trace has a thread '1'"));
}

}  // namespace
}  // namespace subutai::test
