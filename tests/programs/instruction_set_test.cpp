#include <algorithm>
#include <cstring>

#include "tests/programs/harness.hpp"
#include "tests/programs/instruction_stream.hpp"
#include "tests/support/random_cases.hpp"

namespace subutai::test {
namespace {

using StreamState = InstructionStream::State;

struct StreamRuns {
  Outcome qemu;
  Outcome ours;

  bool agree() const { return ours.status == 0 && ours.out == qemu.out; }
};

StreamRuns run_stream(const InstructionStream& stream, std::size_t length) {
  const Scratch folder;
  const std::string program = folder / "stream";
  const Outcome built = run_on_host({SUBUTAI_RISCV_CC, "-nostdlib", "-static", "-o", program,
                                     folder.write("stream.s", stream.assembly(length))});
  ensure(built.status == 0, built.err.c_str());
  StreamRuns runs{emulate({program}), simulate({program}, {.settings = {"sync.backend=native"}})};
  ensure(runs.qemu.status == 0, "the stream fails under qemu-riscv64");
  return runs;
}

StreamState last_state(const std::string& output) {
  StreamState state{};
  std::memcpy(&state, output.data() + output.size() - sizeof state, sizeof state);
  return state;
}

std::string differences(const StreamRuns& runs) {
  if (runs.ours.status != 0 || runs.ours.out.size() != runs.qemu.out.size()) return runs.ours.err;
  const StreamState ours = last_state(runs.ours.out);
  const StreamState qemu = last_state(runs.qemu.out);
  std::string text;
  const auto compare = [&](const std::string& name, std::uint64_t found, std::uint64_t expected) {
    if (found != expected) text += fmt::format("{} is {:#x}, not {:#x}\n", name, found, expected);
  };
  for (std::size_t index = 0; index < ours.x.size(); ++index) {
    compare(fmt::format("x{}", index), ours.x[index], qemu.x[index]);
    compare(fmt::format("f{}", index), ours.f[index], qemu.f[index]);
    compare(fmt::format("memory[{}]", index), ours.memory[index], qemu.memory[index]);
  }
  compare("fcsr", ours.fcsr, qemu.fcsr);
  return text + fmt::format("The rounding mode in frm is {}.", qemu.fcsr >> 5);
}

/// Runs ever longer beginnings of the stream, from the last checkpoint at which all was equal.
std::string first_difference(const InstructionStream& stream, const StreamRuns& whole) {
  const auto equal_bytes =
      std::ranges::mismatch(whole.ours.out, whole.qemu.out).in1 - whole.ours.out.begin();
  std::size_t step = 0;
  for (std::size_t equal = equal_bytes / sizeof(StreamState);
       equal > 0 && step < stream.steps().size(); ++step) {
    if (stream.steps()[step].has_checkpoint) --equal;
  }
  for (; step < stream.steps().size(); ++step) {
    const StreamRuns runs = run_stream(stream, step + 1);
    if (!runs.agree()) {
      return fmt::format("after step {}:\n{}{}", step, stream.steps()[step].assembly,
                         differences(runs));
    }
  }
  return whole.ours.err;
}

TEST(InstructionSet, RandomStreamsLeaveTheSameRegistersAndMemoryAsUnderQemu) {
  constexpr std::size_t length = 10'000;
  for (const std::uint64_t seed : random_seeds(4)) {
    const InstructionStream stream(seed, length);
    const StreamRuns runs = run_stream(stream, length);
    ASSERT_GT(runs.qemu.out.size(), length / 4 * sizeof(StreamState));
    ASSERT_TRUE(runs.agree()) << "Seed " << seed << ", " << first_difference(stream, runs);
  }
}

TEST(InstructionSet, EachOf64ThreadsInAReservationLoopMakesProgress) {
  for (const char* side : {"8", "2"}) {
    const Execution run = simulate(
        {guest("reservations"), "64", "10"},
        {.settings = {"sync.backend=native", "limits.simulated_ms=200", "os.timeslot_us=20",
                      fmt::format("mesh.width={}", side), fmt::format("mesh.height={}", side)}});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.out, "64 threads finished, 0 additions were lost\n");
  }
}

}  // namespace
}  // namespace subutai::test
