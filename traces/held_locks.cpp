#include <map>
#include <vector>

#include "traces/checks.hpp"
#include "traces/words.hpp"

namespace subutai::traces {
namespace {

/// Tracks the locks that a thread holds, for one program after another. A loop is checked only
/// once, since its body must leave the locks as it found them.
class HeldLocks {
 public:
  explicit HeldLocks(const Trace& trace) : trace_(trace), holds_(trace.objects.size()) {}

  void check(const Program& program) {
    for (std::size_t position = 0; position < program.events.size(); ++position) {
      step(program.events[position], {trace_, program, position});
    }
  }

 private:
  /// 0: not held. Above 0: read-locked that often.
  using Depth = std::int32_t;
  static constexpr Depth exclusive = -1;

  struct Hold {
    // The entry is valid only for this program, so the table needs no clearing between programs.
    const Program* program = nullptr;
    Depth depth = 0;
    std::uint32_t since = 0;
  };
  struct Loop {
    std::size_t start;
    std::map<ObjectIndex, Depth> changed;  // The depths before the loop, where they differ now.
  };

  void step(Event event, const Site& site) {
    switch (event.op()) {
      case Op::Lock:
      case Op::WriteLock:
      case Op::ReadLock:
        return acquire(event.operand(), event.op() == Op::ReadLock, site);
      case Op::Unlock:
      case Op::RwUnlock:
        return release(event.operand(), site);
      case Op::CondWait:
        return wait(trace_.waits[event.value()].mutex, site);
      case Op::Repeat:
        return loops_.push_back({site.position, {}});
      case Op::End:
        return close_loop(site);
      default:
        return;
    }
  }

  void acquire(ObjectIndex lock, bool shared, const Site& site) {
    Hold& hold = hold_of(lock, site);
    if (hold.depth == exclusive || (hold.depth > 0 && !shared)) {
      site.refuse("this thread already holds {}, since line {}; unlock it first", describe(lock),
                  site.program.line_of(hold.since));
    }
    if (hold.depth == 0) hold.since = static_cast<std::uint32_t>(site.position);
    change(lock, shared ? hold.depth + 1 : exclusive);
  }

  void release(ObjectIndex lock, const Site& site) {
    const Depth depth = hold_of(lock, site).depth;
    if (depth == 0) site.refuse("this thread does not hold {}; lock it first", describe(lock));
    change(lock, depth == exclusive ? 0 : depth - 1);
  }

  void wait(ObjectIndex mutex, const Site& site) {
    if (hold_of(mutex, site).depth == 0) {
      site.refuse("this thread waits without holding {}; lock it first", describe(mutex));
    }
  }

  void close_loop(const Site& site) {
    const Loop& loop = loops_.back();
    if (!loop.changed.empty()) {
      site.refuse(
          "the 'repeat' of line {} does not leave {} as it found it; lock and unlock it "
          "equally often in the body",
          site.program.line_of(loop.start), describe(loop.changed.begin()->first));
    }
    loops_.pop_back();
  }

  Hold& hold_of(ObjectIndex lock, const Site& site) {
    Hold& hold = holds_[lock];
    if (hold.program != &site.program) hold = {.program = &site.program};
    return hold;
  }

  void change(ObjectIndex lock, Depth depth) {
    if (!loops_.empty()) {
      auto& changed = loops_.back().changed;
      const auto before = changed.try_emplace(lock, holds_[lock].depth).first;
      if (before->second == depth) changed.erase(before);
    }
    holds_[lock].depth = depth;
  }

  std::string describe(ObjectIndex lock) const {
    const Object& object = trace_.objects[lock];
    return fmt::format("{} {}", kind_name(object.kind), quote(object.name));
  }

  const Trace& trace_;
  std::vector<Hold> holds_;
  std::vector<Loop> loops_;
};

}  // namespace

void check_held_locks(const Trace& trace) {
  HeldLocks locks(trace);
  for (const Program& program : trace.programs) locks.check(program);
}

}  // namespace subutai::traces
