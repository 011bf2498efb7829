#include "platform/program_file.hpp"

#include <gmock/gmock.h>

#include "tests/support/platform.hpp"

namespace subutai::test {
namespace {

platform::ProgramDescription program_with(const std::string& keys) {
  const std::string text = R"({"format": "subutai-program 1", )" + keys + "}";
  return platform::parse_program_file(platform::parse_json(text, "suite/p.json"), "suite/p.json");
}

TEST(ProgramFile, PathsStartAtItsFolderAndArgumentsStayAsTheyAre) {
  const auto program = program_with(R"(
      "program": "bin/sort", "arguments": ["in.txt", 64, ""], "environment": {"A": "b=c", "N": -1},
      "sysroot": "/opt/root", "stdin": "in.txt", "stderr": null)");
  EXPECT_EQ(program.invocation.program, "suite/bin/sort");
  EXPECT_EQ(program.invocation.arguments, (Settings{"in.txt", "64", ""}));
  EXPECT_EQ(program.invocation.environment, (Settings{"A=b=c", "N=-1"}));
  EXPECT_EQ(program.invocation.sysroot, "/opt/root");
  EXPECT_EQ(program.invocation.folder, "suite");
  EXPECT_EQ(program.input, "suite/in.txt");
  EXPECT_EQ(program.errors, std::nullopt);
}

TEST(ProgramFile, AMistakeIsNamedWithItsKey) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("arguments": [])", R"(the key "program" must)"},
      {R"("program": "")", "program: found \"\""},
      {R"("program": ["a", "b"])", "must be a path"},
      {R"("program": "a", "argumets": [])", "did you mean 'arguments'"},
      {R"("program": "a", "arguments": "-n 4")", "arguments: found \"-n 4\""},
      {R"("program": "a", "arguments": [1, 0.10])", "arguments[1]: found 0.1"},
      {R"("program": "a", "arguments": ["a\u0000b"])", "zero character"},
      {R"("program": "a", "environment": ["A=b"])", "environment: found"},
      {R"("program": "a", "environment": {"A=b": "c"})", "without '='"},
      {R"("program": "a", "environment": {"A": true})", "environment.A: found true"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT(
        error_of([&] { program_with(mistake.first); }),
        AllOf(testing::StartsWith("2: suite/p.json: "), testing::HasSubstr(mistake.second)));
  }
}

TEST(ProgramFile, ALaterFormatIsRefusedBeforeItsKeysAreRead) {
  const Json later = {{"format", "subutai-program 2"}, {"command", "a"}};
  EXPECT_TRUE(platform::is_program_file(later));
  EXPECT_THAT(error_of([&] { platform::parse_program_file(later, "p.json"); }),
              testing::HasSubstr("has \"subutai-program 1\""));
}

}  // namespace
}  // namespace subutai::test
