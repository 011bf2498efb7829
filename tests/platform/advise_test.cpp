#include <gmock/gmock.h>

#include "tests/support/command_line.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

TEST(Advise, WritesAConfigurationThatIsAsFastAsItSaysAndAsAnySingleBackend) {
  const Scratch folder;
  folder.write("t.trace",
               "subutai-trace 1\nthread 0-5\nbarrier_init b 6\nrepeat 40\nlock hot\nwrite 0 "
               "512\nunlock hot\nend\nbarrier_wait b\n"
               "thread 0\nlock cold\nunlock cold\n");
  const auto json = [&](const std::string& arguments) {
    return Json::parse(subutai_vp(folder, arguments + " t.trace --json -").out);
  };
  const std::string chip = " --set mesh.width=4 --set mesh.height=2";
  const Json advice = json("advise -o best.json" + chip);
  EXPECT_EQ(advice["locks"][0]["name"], "hot");
  EXPECT_EQ(advice["locks"][1]["misses_per_section"], 0);
  EXPECT_GT(advice["locks"][0]["misses_per_section"], 0);
  EXPECT_GT(advice["thresholds"]["lower"]["share"], 0);

  const Json total = json("run --config best.json")["total_ns"];
  EXPECT_EQ(advice["best"]["total_ns"], total);
  for (const Json& single : Json(json("compare --backends futex,subutai,mcs,rcl" + chip)["runs"])) {
    EXPECT_LE(total, single["total_ns"]);
  }
}

TEST(Advise, KeepsItsBaselineOnFutexAndSaysWhyATrialFailed) {
  const Scratch folder;
  folder.write("t.trace", "subutai-trace 1\nthread 0-1\nrepeat 20\nlock m\nunlock m\nend\n");
  const std::string chip =
      " t.trace --set mesh.width=2 --set mesh.height=1 --set os.thread_cores.1=1";
  const auto json = [&](const std::string& arguments) {
    return Json::parse(subutai_vp(folder, arguments + chip + " --json -").out);
  };
  const Json advice = json("advise --set sync.overrides.m=ideal");
  EXPECT_EQ(advice["trials"][0]["total_ns"], json("run --set sync.backend=futex")["total_ns"]);
  EXPECT_EQ(advice["best"]["name"], "as configured");
  const auto rcl = std::ranges::find_if(advice["trials"],
                                        [](const Json& trial) { return trial["name"] == "rcl"; });
  ASSERT_NE(rcl, advice["trials"].end());
  EXPECT_EQ(rcl->at("error_code"), "bad_input");
  EXPECT_THAT(
      subutai_vp(folder, "advise" + chip).out,
      testing::AllOf(testing::HasSubstr("three tiles or more"),
                     testing::HasSubstr("Failed: rcl: os.thread_cores: core 1 is an rcl server")));
}

TEST(Advise, WarnsIfItsChoiceSpinsWithoutYielding) {
  const Scratch folder;
  folder.write("t.trace", "subutai-trace 1\nthread 0-1\nrepeat 50\nlock m\nunlock m\nend\n");
  // With free calls, an `ideal` lock wins. The override of the other lock is kept along with it.
  folder.write("u.trace",
               "subutai-trace 1\nthread 0-1\nrepeat 50\nlock m\nunlock m\nend\n"
               "thread 0\nrepeat 0\nlock unused\nunlock unused\nend\n");
  const auto advise = [&](const std::string& arguments) {
    return subutai_vp(
        folder,
        "advise --set mesh.width=2 --set mesh.height=1 --set sync.backend=ideal " + arguments);
  };
  const auto warnings = [&](const std::string& arguments) {
    return Json::parse(advise(arguments + " --json -").out)["warnings"].dump();
  };
  for (const std::string lock : {"mcs", "cc-synch"}) {
    const std::string spinning = "u.trace --set sync.overrides.unused=" + lock;
    const auto warning = testing::HasSubstr("spins without yielding (" + lock +
                                            "), which collapses once threads outnumber cores");
    EXPECT_THAT(warnings(spinning), warning);
    EXPECT_THAT(advise(spinning).err, warning);
    EXPECT_EQ(warnings(spinning + " --set locks.yield_while_spinning=true"), "[]");
  }
  EXPECT_EQ(warnings("t.trace"), "[]");
}

}  // namespace
}  // namespace subutai::test
