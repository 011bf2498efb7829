#include "traces/trace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "sim/types.hpp"
#include "traces/syntax.hpp"

namespace subutai::traces {

std::uint64_t Program::line_of(std::size_t event) const { return lines.line_of(event); }

std::optional<Acquisition> Trace::acquisition_of(Event event) const {
  if (may_have_rank(event.op())) return Acquisition{event.operand(), event.rank()};
  if (event.op() != Op::CondWait) return std::nullopt;
  return Acquisition{waits[event.value()].mutex, waits[event.value()].rank};
}

std::optional<std::size_t> Trace::find_thread(ThreadNumber number) const {
  if (number < threads.size() && threads[number].number == number) return number;
  const auto found = std::ranges::lower_bound(threads, number, {}, &Thread::number);
  if (found == threads.end() || found->number != number) return std::nullopt;
  return found - threads.begin();
}

std::vector<std::uint32_t> Trace::threads_per_program() const {
  std::vector<std::uint32_t> counts(programs.size());
  for (const Thread& thread : threads) ++counts[thread.program];
  return counts;
}

std::string Trace::place(std::uint64_t line) const {
  return line == 0 ? source : fmt::format("{}:{}", source, line);
}

std::string_view keyword(Op op) { return syntax[index(op)].keyword; }

std::string_view kind_name(ObjectKind kind) {
  static constexpr std::array<std::string_view, object_kind_count> names{
      "mutex",    "barrier",  "condition", "rwlock", "semaphore",
      "variable", "location", "handle",    "mark"};
  return names[index(kind)];
}

}  // namespace subutai::traces
