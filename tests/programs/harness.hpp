#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/command_line.hpp"

namespace subutai::test {

/// The path of a program that `guest_program` in CMakeLists.txt has built.
std::string guest(std::string_view name);

/// How to start a program. No word goes through a shell.
struct Launch {
  std::vector<std::string> settings{};     ///< KEY=VALUE. Only for the simulator.
  std::vector<std::string> options{};      ///< Of `run`, a word each. Only for the simulator.
  std::vector<std::string> environment{};  ///< NAME=VALUE. The program sees no others.
  std::string input{};
  std::filesystem::path folder{};  ///< Where it runs. By default, an empty folder of its own.
};

struct Execution : Outcome {
  nlohmann::json results;  ///< Null if the run wrote none.

  const nlohmann::json& application() const { return results.at("applications").at(0); }
};

/// Runs a program of the host, with the launch's input and folder.
Outcome run_on_host(const std::vector<std::string>& words, const Launch& launch = {});

/// Runs `subutai-vp run -- COMMAND`. The status is the simulator's, and `err` ends in its summary.
/// The variable SUBUTAI_VP names another build of the simulator.
Execution simulate(const std::vector<std::string>& command, const Launch& launch = {});

/// Runs the command under qemu-riscv64. A fatal signal N gives the status 128 + N.
Outcome emulate(const std::vector<std::string>& command, const Launch& launch = {});

/// Expects that both succeed and print the same, which must not be nothing.
Execution expect_same_as_qemu(const std::vector<std::string>& command, const Launch& launch = {});

}  // namespace subutai::test
