#pragma once

#include <memory>
#include <vector>

#include "sw_stack/replay/trace_thread.hpp"

namespace subutai::guest {

/// A critical section that can block inside starts only after the sections that it excluded in the
/// recording, and that came before it, have ended. So a thread never blocks while it holds a lock
/// that an earlier event still needs. All other sections race freely.
class Guard {
 public:
  explicit Guard(const traces::Trace& trace);

  /// Whether the section that this lock or wait begins must wait for its turn.
  bool applies(std::uint32_t program, std::size_t position) const {
    return guarded_[program][position];
  }
  /// For a section that the guard applies to.
  bool may_start(traces::Acquisition section) const;
  /// Lists a thread that is about to stall until may_start().
  void expect(TraceThread& thread, traces::Acquisition section);
  void end_section(traces::Acquisition section) {
    if (section.rank != traces::unranked && orders_[section.object])
      orders_[section.object]->end(section.rank);
  }

  /// Ends the stall of each thread that holds `lock` without a rank. Nothing says whether that
  /// thread had the lock before or after the one that now wants it, so it must not keep it idle.
  void resume_holders_of(traces::ObjectIndex lock);
  bool stalls_unranked_holders() const { return !unranked_holders_.empty(); }

 private:
  struct Section {
    std::uint64_t rank = 0;
    bool shared = false;
    bool ended = false;
    TraceThread* stalled = nullptr;
  };
  struct Order {
    std::vector<Section> sections;  // By rank.
    // The first that has not ended, and the first such that is not shared.
    std::size_t first_open = 0;
    std::size_t first_open_exclusive = 0;

    std::size_t find(std::uint64_t rank) const;
    bool may_start(std::size_t section) const;
    void end(std::uint64_t rank);
    void advance();
    void resume(std::size_t section);
  };

  void guard_writers(const traces::Trace& trace, const std::vector<bool>& has_guarded_reader);
  void list_sections(const traces::Trace& trace);

  std::vector<std::vector<bool>> guarded_;      // By program and position.
  std::vector<std::unique_ptr<Order>> orders_;  // Only for locks with a guarded section.
  std::vector<std::pair<TraceThread*, traces::Acquisition>> unranked_holders_;
};

}  // namespace subutai::guest
