#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace subutai::guest {

/// One way to start a riscv64 Linux program. Paths and descriptors are the host's.
struct Invocation {
  std::string program;
  std::vector<std::string> arguments{};    ///< After the program's own name.
  std::vector<std::string> environment{};  ///< Each is NAME=VALUE.
  std::string sysroot = "/usr/riscv64-linux-gnu";
  std::string folder = ".";  ///< Where its relative paths start.
  /// The folder that stands for "/", for what the sysroot does not have. Empty means the real one.
  std::string root{};

  // The caller keeps these open until the run is over.
  int input = 0;
  int output = 1;
  int errors = 2;
  std::optional<int> system_call_log{};
  /// If set, it stands in for reading `input`. It returns some bytes, or 0 at the end.
  std::function<std::size_t(std::span<std::byte>)> read_input{};

  /// Whether what it writes, renames and removes is seen by itself alone, and lost at its end.
  bool private_files = false;
};

}  // namespace subutai::guest
