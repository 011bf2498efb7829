#include "platform/results/host.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <cmath>
#include <fstream>

#include "sim/random.hpp"

namespace subutai::platform {

namespace {

// This reads /proc, because the peak from getrusage() starts at the size of the parent process.
std::uint64_t peak_rss_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) return std::stoull(line.substr(6)) * 1024;
  }
  return 0;
}

}  // namespace

std::string build_hash() {
  std::ifstream program("/proc/self/exe", std::ios::binary);
  std::uint64_t hash = 0;
  std::vector<std::uint64_t> words(8192);
  while (program.read(reinterpret_cast<char*>(words.data()), 8192 * sizeof(hash)).gcount() > 0) {
    for (std::uint64_t& word : words) hash = Random(hash ^ std::exchange(word, 0)).next();
  }
  return fmt::format("{:016x}", hash);
}

Json describe_host(std::uint64_t wheel_events, std::uint64_t instructions) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto microseconds = [](timeval time) {
    return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec);
  };
  const double seconds = (microseconds(usage.ru_utime) + microseconds(usage.ru_stime)) / 1e6;
  return {{"cpu_seconds", seconds},
          {"instructions_per_second",
           seconds == 0 ? 0 : std::llround(static_cast<double>(instructions) / seconds)},
          {"peak_rss_bytes", peak_rss_bytes()},
          {"wheel_events", wheel_events},
          {"version", version()},
          {"commit", commit()},
          {"build_hash", build_hash()}};
}

FieldTables document_host() {
  return {{"Host",
           {"host"},
           "They describe the simulator's own process, and are the only fields that can differ "
           "between two runs of the same input.",
           {{"cpu_seconds", "s", "The CPU time that it used"},
            {"instructions_per_second", "1/s",
             "The programs' instructions over that time, those of sleeping spin loops included"},
            {"peak_rss_bytes", "bytes", "Its peak resident memory"},
            {"wheel_events", "events", "The events that its timing wheel fired"},
            {"version", "", "The version of subutai-vp"},
            {"commit", "", "The Git commit that it was built from, or `unknown`"},
            {"build_hash", "", "A hash of subutai-vp. Equal hashes give equal results"}}}};
}

}  // namespace subutai::platform
