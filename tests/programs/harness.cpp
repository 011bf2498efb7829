#include "tests/programs/harness.hpp"

namespace subutai::test {
namespace {

std::string shell_word(std::string_view word) {
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

}  // namespace

Outcome run_on_host(const std::vector<std::string>& words, const Launch& launch) {
  const Scratch streams;
  const Scratch empty;
  const std::filesystem::path& folder = launch.folder.empty() ? empty.path() : launch.folder;
  std::string line = fmt::format("ulimit -c 0; cd {} &&", shell_word(folder.string()));
  for (const std::string& word : words) line += " " + shell_word(word);
  line +=
      fmt::format(" <{} >{} 2>{}; exit $?", shell_word(streams.write("in", launch.input).string()),
                  shell_word((streams / "out").string()), shell_word((streams / "err").string()));
  const int status = std::system(line.c_str());
  return {WEXITSTATUS(status), read_file(streams / "out"), read_file(streams / "err")};
}

std::string guest(std::string_view name) { return fmt::format("{}/{}", SUBUTAI_GUEST_DIR, name); }

Execution simulate(const std::vector<std::string>& command, const Launch& launch) {
  const Scratch scratch;
  const std::filesystem::path json = scratch / "results.json";
  const char* const other_build = std::getenv("SUBUTAI_VP");
  std::vector<std::string> words{other_build ? other_build : SUBUTAI_PROGRAM, "run", "--json",
                                 json};
  for (const std::string& setting : launch.settings) words.insert(words.end(), {"--set", setting});
  for (const std::string& entry : launch.environment) words.insert(words.end(), {"--env", entry});
  words.insert(words.end(), launch.options.begin(), launch.options.end());
  words.emplace_back("--");
  words.insert(words.end(), command.begin(), command.end());

  Execution execution{run_on_host(words, launch), nullptr};
  if (exists(json)) execution.results = nlohmann::json::parse(read_file(json));
  return execution;
}

Outcome emulate(const std::vector<std::string>& command, const Launch& launch) {
  std::vector<std::string> words{"env", "-i", SUBUTAI_QEMU, "-L", SUBUTAI_SYSROOT};
  for (const std::string& entry : launch.environment) words.insert(words.end(), {"-E", entry});
  words.insert(words.end(), command.begin(), command.end());
  return run_on_host(words, launch);
}

Execution expect_same_as_qemu(const std::vector<std::string>& command, const Launch& launch) {
  const Outcome expected = emulate(command, launch);
  EXPECT_EQ(expected.status, 0) << "under qemu-riscv64: " << expected.err;
  EXPECT_NE(expected.out, "");
  Execution execution = simulate(command, launch);
  EXPECT_EQ(execution.status, 0) << execution.err;
  EXPECT_EQ(execution.out, expected.out);
  return execution;
}

}  // namespace subutai::test
