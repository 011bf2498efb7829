#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "traces/time_base.hpp"

namespace subutai::recorder {

/// The file name of the preloaded library.
inline constexpr const char* library_name = "libsubutai-record.so";

struct Request {
  std::vector<std::string> command;
  std::filesystem::path output;
  std::filesystem::path library;
  bool native = false;    ///< Let the program run freely, not in virtual time.
  bool cpu_time = false;  ///< Measure CPU time even where instructions can be counted.
};

struct Outcome {
  int exit_status = 0;  ///< The program's; 128 plus the signal if one ended it.
  /// The requested path, or a new name beside it if an older trace there has to be kept.
  std::filesystem::path output;
  std::uint64_t threads = 0;
  std::uint64_t calls = 0;  ///< The trace's events other than `compute`.
  std::uint64_t cpu_ns = 0;
  std::optional<std::uint64_t> end_ns;  ///< In virtual time; a native recording has none.
  std::vector<std::string> warnings;
  traces::TimeBase time_base{};

  /// The figures above in one line.
  std::string summary() const;
};

/// Runs the program on this process's standard streams and writes its trace. Throws InputError,
/// before it starts if that is possible, when there can be no trace.
Outcome record(const Request& request);

}  // namespace subutai::recorder
