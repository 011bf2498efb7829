#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tests/support/scratch.hpp"
#include "traces/reader.hpp"
#include "traces/summary.hpp"

namespace subutai::test {

/// Runs the real subutai-vp in a scratch folder, with the test programs on the PATH.
class Recording : public testing::Test {
 protected:
  /// Sets `out` and `err`, and returns the exit status.
  int shell(const std::string& line) {
    const std::string script =
        fmt::format("cd '{}' && PATH='{}':'{}':$PATH && {{ {}\n}} >out 2>err </dev/null",
                    scratch.path().string(), SUBUTAI_PROGRAM_DIR, SUBUTAI_SCENARIO_DIR, line);
    const int status = std::system(script.c_str());
    out = read_file(scratch / "out");
    err = read_file(scratch / "err");
    return WEXITSTATUS(status);
  }

  /// Sets `trace` too, which the reader must accept. It counts nanoseconds on every host.
  void record(const std::string& command, int status = 0, const std::string& options = "") {
    expect_trace_from(
        fmt::format("subutai-vp record -o t.trace --cpu-time {} -- {}", options, command), status);
  }

  void expect_trace_from(const std::string& line, int status = 0) {
    const int actual = shell(line);
    EXPECT_EQ(actual, status) << err;
    trace = traces::read_trace(scratch / "t.trace");
  }

  /// The simulated time, at the host's speed. The replay must reach its end.
  double replay_ns(const std::string& backend) {
    const int status =
        shell(fmt::format("subutai-vp run t.trace --set sync.backend={} --set mesh.width=9 "
                          "--set replay.cycles_per_host_ns=1 --json -",
                          backend));
    EXPECT_EQ(status, 0) << backend << ": " << err;
    return number_after("\"total_ns\":", out);
  }

  void expect_replays() {
    for (const char* backend : {"ideal", "futex", "subutai"}) EXPECT_GT(replay_ns(backend), 0);
  }

  double recorded_end_ns() const { return number_after("ends at", read_file(scratch / "t.trace")); }

  std::uint64_t count(traces::Op op) const {
    return traces::summarize(trace).events[static_cast<std::size_t>(op)];
  }

  std::vector<std::string> object_names() const {
    std::vector<std::string> names;
    names.reserve(trace.objects.size());
    for (const traces::Object& object : trace.objects) names.push_back(object.name);
    return names;
  }

  std::vector<std::uint64_t> sleeps_of(std::size_t thread) const {
    std::vector<std::uint64_t> sleeps;
    for (const traces::Event event : trace.programs[trace.threads.at(thread).program].events) {
      if (event.op() == traces::Op::Sleep) sleeps.push_back(event.value());
    }
    return sleeps;
  }

  static double number_after(const std::string& label, const std::string& text) {
    const std::size_t place = text.find(label);
    return place == std::string::npos ? -1 : std::stod(text.substr(place + label.size(), 30));
  }

  Scratch scratch;
  std::string out, err;
  traces::Trace trace;
};

}  // namespace subutai::test
