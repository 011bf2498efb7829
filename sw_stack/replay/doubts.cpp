#include "sw_stack/replay/doubts.hpp"

#include <fmt/core.h>

#include <utility>

namespace subutai::guest {
namespace {

/// Fewer events than this show no habit of the program.
constexpr std::uint64_t least_events = 100;
constexpr double doubtful_percent = 3;

double percent_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

void Doubts::note_edge(Region::Edge edge) {
  if (edge == Region::Edge::End) {
    at_region_end_ = seen_;
    return;
  }
  at_region_end_.reset();
  if (!std::exchange(region_has_begun_, true)) seen_ = {};
}

std::vector<std::string> Doubts::warnings(Cycles length, bool has_stalls) const {
  const Counts counts = at_region_end_.value_or(seen_);
  std::vector<std::string> warnings;
  if (const double share = percent_of(counts.in_doubt, length);
      has_stalls && counts.hand_overs >= least_events && share >= doubtful_percent) {
    warnings.push_back(fmt::format(
        "locks are so contended that one more cache miss in each section could add {:.1f}% to the "
        "time; the misses depend on the lock, but the trace has those of one execution, so "
        "execute the program to compare back ends",
        share));
  }
  if (const double share = percent_of(counts.jobs_held_up, counts.jobs);
      counts.jobs >= least_events && share >= doubtful_percent) {
    warnings.push_back(fmt::format(
        "{:.1f}% of the signalled jobs waited for the thread that had them in the recording, while "
        "others were idle; a pool would have balanced them, so execute the program to compare "
        "back ends",
        share));
  }
  return warnings;
}

}  // namespace subutai::guest
