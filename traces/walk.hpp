#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "traces/trace.hpp"

namespace subutai::traces {

constexpr std::uint64_t saturating_add(std::uint64_t left, std::uint64_t right) {
  std::uint64_t sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? std::numeric_limits<std::uint64_t>::max()
                                                   : sum;
}

constexpr std::uint64_t saturating_multiply(std::uint64_t left, std::uint64_t right) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(left, right, &product) ? std::numeric_limits<std::uint64_t>::max()
                                                       : product;
}

/// Calls visit(event, position, times_executed) once for each event that a thread of this program
/// executes: not for Repeat and End, nor for the body of a `repeat 0`.
template <class Visitor>
void for_each_event(const Program& program, Visitor&& visit) {
  std::vector<std::uint64_t> outer_times;
  std::uint64_t times = 1;
  for (std::size_t position = 0; position < program.events.size(); ++position) {
    const Event& event = program.events[position];
    if (event.op() == Op::Repeat) {
      outer_times.push_back(times);
      times = saturating_multiply(times, event.value());
    } else if (event.op() == Op::End) {
      times = outer_times.back();
      outer_times.pop_back();
    } else if (times > 0) {
      visit(event, position, times);
    }
  }
}

/// Steps through a program's events in the order of their execution. The program must outlive it.
class Cursor {
 public:
  explicit Cursor(const Program& program)
      : begin_(program.events.data()), end_(begin_ + program.events.size()), next_(begin_) {}

  /// The next event, never a Repeat or an End; nullptr after the last.
  const Event* next() {
    while (next_ != end_) {
      const Event* event = next_++;
      if (is_executed(event->op())) [[likely]] {
        return last_ = event;
      }
      if (event->op() == Op::Repeat) {
        enter_loop(event->value());
      } else {
        close_pass();
      }
    }
    return nullptr;
  }

  /// The index in Program::events of the event last returned.
  std::size_t position() const { return last_ == nullptr ? 0 : last_ - begin_; }

 private:
  struct Loop {
    const Event* body;
    std::uint64_t passes_left;
  };

  void enter_loop(std::uint64_t times) {
    if (times > 0) {
      loops_.push_back({next_, times});
      return;
    }
    for (int depth = 1; depth > 0; ++next_) {
      if (next_->op() == Op::Repeat) ++depth;
      if (next_->op() == Op::End) --depth;
    }
  }

  void close_pass() {
    Loop& loop = loops_.back();
    // A body that executed nothing is not repeated, so that an empty loop takes no time. Both
    // bounds are tested, because an outer loop may have left last_ beyond this End.
    const bool body_has_events = last_ != nullptr && last_ >= loop.body && last_ < next_;
    if (--loop.passes_left > 0 && body_has_events) {
      next_ = loop.body;
    } else {
      loops_.pop_back();
    }
  }

  const Event* begin_;
  const Event* end_;
  const Event* next_;
  const Event* last_ = nullptr;
  std::vector<Loop> loops_;
};

}  // namespace subutai::traces
