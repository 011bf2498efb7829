#include "traces/recorder/measured_log.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "sim/types.hpp"

namespace subutai::recorder {
namespace {

/// Turns a log's CPU time into instructions.
///
/// A thread counts its instructions from one call to the next. Some time has no count: that before
/// its first call and after its last, and what is charged for polling. That time is converted at
/// the mean rate of the whole log.
class InstructionScale {
 public:
  explicit InstructionScale(std::span<const Entry> log) {
    for (const Entry& entry : log) {
      if (entry.tag != Tag::Instructions) continue;
      ++threads_[entry.thread].counts_to_come;
      nanoseconds_ += entry.object;
      instructions_ += entry.value;
    }
  }

  bool is_known() const { return nanoseconds_ > 0 && instructions_ > 0; }

  /// The instructions that lead up to the entry. Entries must come in the order of the log.
  std::uint64_t compute_of(const Entry& entry) {
    Progress& thread = threads_[entry.thread];
    if (entry.tag == Tag::Instructions) {
      --thread.counts_to_come;
      const std::uint64_t logged_ns = std::exchange(thread.early_ns, 0) + entry.compute_ns;
      return entry.value + to_instructions(logged_ns - std::min(logged_ns, entry.object));
    }
    // The watchdog logs a long stretch of work piece by piece, ahead of its count.
    if (entry.tag == Tag::Progress && thread.counts_to_come > 0) {
      thread.early_ns += entry.compute_ns;
      return 0;
    }
    return to_instructions(entry.compute_ns);
  }

  std::uint64_t to_nanoseconds(std::uint64_t instructions) const {
    return static_cast<std::uint64_t>(Wide{instructions} * nanoseconds_ / instructions_);
  }

 private:
  struct Progress {
    std::uint64_t counts_to_come = 0;
    std::uint64_t early_ns = 0;
  };

  std::uint64_t to_instructions(std::uint64_t nanoseconds) const {
    return static_cast<std::uint64_t>(Wide{nanoseconds} * instructions_ / nanoseconds_);
  }

  std::unordered_map<std::uint32_t, Progress> threads_;
  std::uint64_t nanoseconds_ = 0, instructions_ = 0;
};

}  // namespace

Translation translate_measured(std::span<const Entry> log, const LogHeader& header) {
  InstructionScale scale(log);
  const bool counted = header.counting == Counting::Whole && scale.is_known();
  const auto translator = LiveTranslation::start();
  for (Entry entry : log) {
    if (counted) entry.compute_ns = scale.compute_of(entry);
    translator->append(entry);
    if (entry.tag == Tag::RegionBegin) translator->add_mark(entry.thread, "roi_begin");
    if (entry.tag == Tag::RegionEnd) translator->add_mark(entry.thread, "roi_end");
  }
  Translation translation = std::move(*translator).finish();
  translation.trace.time_base =
      counted ? traces::calibrated_instructions : traces::calibrated_nanoseconds;
  if (counted) {
    for (auto& [thread, work] : translation.unfinished) work = scale.to_nanoseconds(work);
  }
  return translation;
}

}  // namespace subutai::recorder
