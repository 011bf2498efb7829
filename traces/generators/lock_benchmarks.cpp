// The benchmarks of Lozi et al., "Fast and Portable Locking for Multicore Architectures" (2016).

#include <ranges>
#include <vector>

#include "traces/generators/models.hpp"
#include "traces/generators/rounds.hpp"
#include "traces/generators/script.hpp"

namespace subutai::traces::models {
namespace {

constexpr std::uint32_t pointer_bytes = 8;
constexpr std::uint32_t context_word_bytes = 4;
constexpr std::uint64_t most_lines = 256;
constexpr std::uint64_t most_context_words = 48;

/// Shared lines lie three cache lines apart. Thus no two are adjacent, the odd step spreads them
/// over all banks, and a context fits between them.
constexpr Address line_step = 192;
constexpr Address shared_lines_base = Address{1} << 36;
static_assert(most_context_words * context_word_bytes <= line_step);

/// A client's context, which its private lines follow.
constexpr Address context_of(ThreadNumber client) {
  return (Address{1} << 37) + client * (most_lines + 1) * line_step;
}

Parameter delay_parameter(std::uint64_t cycles) {
  return {"delay_cycles", cycles, 0, most_cycles, "Work between two operations of a thread"};
}

/// Each round is a delay and an operation. The threads start spread over one delay, since they
/// would otherwise arrive together however long it is.
template <class Operation>
void write_clients(Script& script, Operation operation) {
  const std::uint64_t delay = script.parameter("delay_cycles");
  for (ThreadNumber client = 0; client < script.threads(); ++client) {
    script.thread(client);
    script.compute(delay * client / script.threads());
  }
  Rounds rounds(script);
  rounds.run_from_time_zero([&](ThreadNumber client) {
    rounds.think(delay);
    operation(client);
  });
}

void update_lines(Script& script, Address first, std::uint64_t lines) {
  for (std::uint64_t line = 0; line < lines; ++line) {
    script.read(first + line * line_step, pointer_bytes);
    script.write(first + line * line_step, pointer_bytes);
  }
}

void write_critical_section(Script& script) {
  const std::uint64_t shared_lines = script.parameter("shared_lines");
  const std::uint64_t private_lines = script.parameter("private_lines");
  const auto context_bytes =
      static_cast<std::uint32_t>(script.parameter("context_words") * context_word_bytes);
  std::vector<ObjectIndex> mutexes(script.parameter("locks"));
  for (std::size_t depth = 0; depth < mutexes.size(); ++depth) {
    mutexes[depth] = script.mutex(fmt::format("lock{}", depth));
  }
  const auto update_own_data = [&](ThreadNumber client) {
    if (context_bytes > 0) {
      script.read(context_of(client), context_bytes);
      script.write(context_of(client), context_bytes);
    }
    update_lines(script, context_of(client) + line_step, private_lines);
  };
  write_clients(script, [&](ThreadNumber client) {
    update_own_data(client);
    for (const ObjectIndex mutex : mutexes) script.lock(mutex);
    update_own_data(client);
    update_lines(script, shared_lines_base, shared_lines);
    for (const ObjectIndex mutex : std::views::reverse(mutexes)) script.unlock(mutex);
  });
}

void write_null_call(Script& script) {
  const ObjectIndex mutex = script.mutex("call");
  write_clients(script, [&](ThreadNumber) { script.critical_section(mutex, 0, 0); });
}

void write_contended_store(Script& script) {
  write_clients(script, [&](ThreadNumber) { script.write(shared_lines_base, pointer_bytes); });
}

void write_contended_atomic(Script& script) {
  const ObjectIndex word = script.variable("word");
  write_clients(script, [&](ThreadNumber) { script.add(word, 1); });
}

}  // namespace

Generator critical_section() {
  return {"critical-section", "Every thread waits, then updates scattered lines under one mutex",
          with_round_parameters({
              delay_parameter(100),
              {"shared_lines", 1, 0, most_lines, "Lines that every section reads and writes"},
              {"context_words", 0, 0, most_context_words,
               "Adjacent 32-bit words that a thread updates before and in its section"},
              {"private_lines", 0, 0, most_lines,
               "Lines that a thread updates before and in its section"},
              {"locks", 1, 1, 64, "Mutexes nested around the section: lock0, lock1 and so on"},
          }),
          write_critical_section};
}

Generator null_call() {
  return {"null-call", "Every thread waits, then runs an empty section: a bare remote call on rcl",
          with_round_parameters({delay_parameter(100)}), write_null_call};
}

Generator contended_store() {
  return {"contended-store", "Every thread stores to the same word",
          with_round_parameters({delay_parameter(10)}), write_contended_store};
}

Generator contended_atomic() {
  return {"contended-atomic", "Every thread adds atomically to the same word",
          with_round_parameters({delay_parameter(10)}), write_contended_atomic};
}

}  // namespace subutai::traces::models
