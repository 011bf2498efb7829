#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/random.hpp"
#include "sim/types.hpp"
#include "traces/builder.hpp"
#include "traces/generators/distribution.hpp"
#include "traces/generators/generators.hpp"

namespace subutai::traces {

/// A trace is generated in memory, at 12 bytes an event.
inline constexpr std::uint64_t max_generated_events = 150'000'000;

/// Throws InputError unless that many threads can be generated.
std::uint32_t checked_threads(std::uint64_t threads);

/// A generator's own parameters, followed by those that Script::touch_data() reads.
std::vector<Parameter> with_data_parameters(std::vector<Parameter> own,
                                            std::uint64_t access_bytes = 256);

/// Threads that share the work while thread 0 waits; thread 0 itself if it is alone.
struct Workers {
  ThreadNumber first, size;

  static Workers of(std::uint32_t threads) {
    return threads == 1 ? Workers{0, 1} : Workers{1, threads - 1};
  }
  ThreadNumber end() const { return first + size; }
};

/// What a generator writes with: one call for each line of the trace language.
class Script {
 public:
  /// A first pass only counts events, so that a workload that is too large is refused before it
  /// takes memory.
  enum class Purpose : std::uint8_t { Count, Build };

  Script(const Workload& workload, std::string name, Purpose purpose = Purpose::Build);

  std::uint32_t threads() const { return workload_.threads(); }
  std::uint64_t parameter(std::string_view name) const { return workload_[name]; }
  Random& random() { return random_; }
  /// Uniform within `percent` of `cycles`.
  std::uint64_t vary(std::uint64_t cycles, std::uint64_t percent);

  ObjectIndex mutex(std::string_view name) { return builder_.object(name, ObjectKind::Mutex); }
  ObjectIndex condition(std::string_view name) {
    return builder_.object(name, ObjectKind::Condition);
  }
  ObjectIndex variable(std::string_view name) {
    return builder_.object(name, ObjectKind::Variable);
  }
  /// Makes a barrier, and writes its init line in the current thread.
  ObjectIndex barrier(std::string_view name, std::uint32_t threads);
  /// Declares an iterative handle of the current thread.
  ObjectIndex read_handle(std::string_view location, std::uint32_t priority) {
    return handle(location, false, priority);
  }
  ObjectIndex write_handle(std::string_view location, std::uint32_t priority) {
    return handle(location, true, priority);
  }

  /// Later events are appended to this thread. A script starts in thread 0.
  void thread(ThreadNumber number);
  /// For threads [first, end), leaving out thread 0, which starts by itself.
  void create(ThreadNumber first, ThreadNumber end) { on_threads(Op::Create, first, end); }
  void join(ThreadNumber first, ThreadNumber end) { on_threads(Op::Join, first, end); }

  void compute(std::uint64_t cycles);
  void compute(const Distribution& cycles) { compute(cycles.draw(random_)); }
  void lock(ObjectIndex mutex) { emit(Event(Op::Lock, mutex, unranked)); }
  void unlock(ObjectIndex mutex) { emit(Event(Op::Unlock, mutex)); }
  void barrier_wait(ObjectIndex barrier) { emit(Event(Op::BarrierWait, barrier)); }
  void signal(ObjectIndex condition) { emit(Event(Op::CondSignal, condition)); }
  void broadcast(ObjectIndex condition) { emit(Event(Op::CondBroadcast, condition)); }
  void add(ObjectIndex variable, std::int64_t amount) { emit(Event(Op::Add, variable, amount)); }
  void wait(ObjectIndex condition, ObjectIndex mutex, ObjectIndex variable, std::uint64_t least);
  void read(Address address, std::uint32_t bytes) { emit(Event(Op::Read, bytes, address)); }
  void write(Address address, std::uint32_t bytes) { emit(Event(Op::Write, bytes, address)); }
  void acquire(ObjectIndex handle) { emit(Event(Op::Acquire, handle)); }
  void release(ObjectIndex handle) { emit(Event(Op::Release, handle)); }
  void sleep(std::uint64_t ns) { emit(Event(Op::Sleep, 0, ns)); }
  void yield() { emit(Event(Op::Yield)); }
  void migrate(std::uint32_t core) { emit(Event(Op::Migrate, core)); }
  void mark(std::string_view name) {
    emit(Event(Op::Mark, builder_.object(name, ObjectKind::Mark)));
  }
  void repeat(std::uint64_t times) { emit(Event(Op::Repeat, 0, times)); }
  void end() { emit(Event(Op::End)); }

  /// One task's data: reads the next piece of the thread's private data and a random piece of the
  /// shared data, and writes a quarter as much to each.
  void touch_data();
  bool touches_data() const { return access_bytes_ > 0; }
  /// Reads and writes the data that a mutex guards, which starts on a cache line of its own.
  void touch_guarded(ObjectIndex mutex, std::uint32_t bytes = 8);
  /// Locks, touches the guarded data, computes and unlocks.
  void critical_section(ObjectIndex mutex, std::uint64_t cycles, std::uint32_t bytes = 8);
  static constexpr std::uint32_t max_guarded_bytes = 4096;

  Trace finish() && { return std::move(builder_).finish(); }

 private:
  ObjectIndex handle(std::string_view location, bool writes, std::uint32_t priority);
  void emit(Event event);
  void count_event();
  void on_threads(Op op, ThreadNumber first, ThreadNumber end);

  const Workload& workload_;
  bool builds_;
  TraceBuilder builder_;
  Random random_;
  // A stream of its own, so that changing the data parameters leaves the compute times as they are.
  Random data_random_;
  std::uint64_t access_bytes_ = 0, private_bytes_ = 0, shared_bytes_ = 0;
  std::vector<std::uint64_t> private_offsets_;
  ThreadNumber thread_ = 0;
  std::uint64_t events_ = 0;
};

}  // namespace subutai::traces
