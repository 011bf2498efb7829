#include "traces/summary.hpp"

#include <fmt/core.h>

#include <bit>
#include <vector>

#include "sim/random.hpp"
#include "sim/types.hpp"
#include "traces/walk.hpp"

namespace subutai::traces {
namespace {

class Hash {
 public:
  template <class... Numbers>
  void add(Numbers... numbers) {
    ((value_ = Random(value_ ^ static_cast<std::uint64_t>(numbers)).next()), ...);
  }
  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

/// Objects are hashed by name, since their indices depend on the order of the text.
std::uint64_t hash_program(const Program& program, const Trace& trace,
                           const std::vector<std::uint64_t>& names) {
  Hash hash;
  for (const Event event : program.events) {
    const std::uint64_t operand =
        names_object(event.op()) ? names[event.operand()] : event.operand();
    hash.add(operand << 8 | index(event.op()));
    if (event.op() == Op::Handle) {
      const Handle& handle = trace.handle(event.operand());
      hash.add(names[handle.location], handle.writes, handle.priority, handle.iterative);
    } else if (event.op() != Op::CondWait) {
      hash.add(event.value());
    } else if (const Wait& wait = trace.waits[event.value()]; wait.recorded) {
      hash.add(names[wait.mutex], wait.sender, wait.signal, wait.rank);
    } else {
      hash.add(names[wait.mutex], names[wait.variable], wait.threshold);
    }
  }
  return hash.value();
}

}  // namespace

TraceSummary summarize(const Trace& trace) {
  TraceSummary summary{.threads = trace.threads.size()};
  for (const Object& object : trace.objects) ++summary.objects[index(object.kind)];
  const std::vector<std::uint32_t> threads = trace.threads_per_program();
  for (std::size_t program = 0; program < threads.size(); ++program) {
    for_each_event(trace.programs[program], [&](Event event, std::size_t, std::uint64_t times) {
      const Op op = event.op();
      std::uint64_t calls = saturating_multiply(times, threads[program]);
      if (op == Op::Create || op == Op::Join) {
        calls = saturating_multiply(calls, event.value() - event.operand() + 1);
      } else if (op == Op::Compute) {
        summary.compute_cycles =
            saturating_add(summary.compute_cycles, saturating_multiply(calls, event.value()));
      } else if (op == Op::Read || op == Op::Write || op == Op::Fetch) {
        summary.has_accesses = true;
      }
      summary.events[index(op)] = saturating_add(summary.events[index(op)], calls);
    });
  }
  return summary;
}

std::string content_hash(const Trace& trace) {
  std::vector<std::uint64_t> names;
  names.reserve(trace.objects.size());
  for (const Object& object : trace.objects) {
    Hash name;
    for (const char letter : object.name) name.add(static_cast<unsigned char>(letter));
    names.push_back(name.value());
  }
  std::vector<std::uint64_t> programs;
  programs.reserve(trace.programs.size());
  for (const Program& program : trace.programs) {
    programs.push_back(hash_program(program, trace, names));
  }
  Hash hash;
  for (const Thread& thread : trace.threads) hash.add(thread.number, programs[thread.program]);
  // A factor of 1 is left out, so that older traces keep their hashes.
  if (trace.time_base && trace.time_base->cycles_per_unit != 1)
    hash.add(trace.time_base->unit, std::bit_cast<std::uint64_t>(trace.time_base->cycles_per_unit));
  return fmt::format("{:016x}", hash.value());
}

}  // namespace subutai::traces
