#include "sw_stack/emit/omissions.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace subutai::guest {
namespace {

/// Waiting draws a warning if one thread spent at least this part of the run on it.
constexpr Cycles negligible_parts = 1000;

struct UnseenWait {
  Cycles Omissions::* cycles;
  std::string_view deed;
  std::string_view written_as;
};

constexpr auto unseen_waits = std::to_array<UnseenWait>({
    {&Omissions::spinning, "spun on memory, or polled with tries or yields,", "compute"},
    {&Omissions::in_futexes,
     "waited in raw futexes (as idle OpenMP threads, std::barrier, malloc and Rust do)", "sleep"},
    {&Omissions::in_other_calls, "blocked in system calls, as on a pipe or for a signal,", "sleep"},
});

std::string count_of(std::uint64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

void describe_wait(const UnseenWait& wait, std::span<const Omissions> threads, Cycles run_length,
                   Caveats& caveats) {
  std::uint64_t waiters = 0;
  Cycles longest = 0;
  for (const Omissions& thread : threads) {
    waiters += thread.*wait.cycles > 0 ? 1 : 0;
    longest = std::max(longest, thread.*wait.cycles);
  }
  if (waiters == 0) return;
  const std::string who = fmt::format("{} {}", count_of(waiters, "thread"), wait.deed);
  if (longest < run_length / negligible_parts) {
    return caveats.notes.push_back(fmt::format("{} for up to {} cycles; the trace has that as {}",
                                               who, longest, wait.written_as));
  }
  caveats.warnings.push_back(fmt::format(
      "{} for up to {:.1f}% of the execution; the trace has that as {} of a fixed length and does "
      "not know what ended it, so execute the program to compare back ends",
      who, 100.0 * static_cast<double>(longest) / static_cast<double>(run_length),
      wait.written_as));
}

}  // namespace

Caveats caveats_about(std::span<const Omissions> threads, Cycles run_length,
                      const recorder::Translation& translation) {
  Caveats caveats;
  for (const UnseenWait& wait : unseen_waits) describe_wait(wait, threads, run_length, caveats);
  if (std::ranges::any_of(threads, &Omissions::pinned)) {
    caveats.warnings.emplace_back(
        "the program set the CPU affinity of threads, which the trace lacks; os.thread_cores pins "
        "them in a replay");
  }
  if (translation.foreign_unlocks > 0) {
    caveats.warnings.push_back(fmt::format(
        "{} came from a thread that did not hold the lock; in the trace the holder unlocks",
        count_of(translation.foreign_unlocks, "unlock")));
  }
  return caveats;
}

}  // namespace subutai::guest
