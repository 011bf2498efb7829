#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

TEST(Harness, PassesEachWordAsItIs) {
  EXPECT_EQ(emulate({guest("hello"), "it's", "$two words"}).out, "hello\nit's\n$two words\n");
}

TEST(Start, AStaticProgramGetsItsArguments) {
  expect_same_as_qemu({guest("static_hello"), "one", "", "two words"});
}

TEST(Start, ADynamicProgramGetsItsArguments) {
  expect_same_as_qemu({guest("hello"), "--set", "-"});
}

TEST(Start, AnotherFolderAndEnvironmentGiveTheSameBytes) {
  const auto run_in = [](const std::filesystem::path& folder) {
    create_directories(folder);
    copy_file(std::filesystem::path(guest("observer")), folder / "observer");
    Execution run = simulate({"./observer"}, {.folder = folder});
    EXPECT_EQ(run.status, 0) << run.err;
    run.results.erase("host");
    return run;
  };
  const Scratch scratch;
  const Execution first = run_in(scratch / "a");
  setenv("TZ", "Asia/Tokyo", 1);
  setenv("MALLOC_ARENA_MAX", "1", 1);
  const Execution second = run_in(scratch / "a folder with/a much longer name");

  EXPECT_THAT(first.out, testing::HasSubstr("thread"));
  EXPECT_EQ(second.out, first.out);
  EXPECT_EQ(nlohmann::json::diff(first.results, second.results).dump(), "[]");
}

}  // namespace
}  // namespace subutai::test
