#include "sync_unit/latency_table.hpp"

#include <array>

#include "sync_unit/state_machine.hpp"

namespace subutai::sync_unit {
namespace {

/// A unit and a supply of threads. The last request sent is the one that counts.
class Bench {
 public:
  explicit Bench(const UnitParams& params) : layout_(params, 1), machine_({}, params, layout_) {}

  const Service& last() const { return last_; }

  ObjectId allocate(MessageType type, std::uint32_t value = 0) {
    send(type, {}, value);
    return last_.replies.front().message.id;
  }

  void send(MessageType type, ObjectId id, std::uint32_t value = 0, unsigned times = 1) {
    for (unsigned sent = 0; sent < times; ++sent) {
      last_ = machine_.serve({type, {}, id, requester(ThreadId{threads_++}, {}), value});
    }
  }

  /// A mutex with `lockers` threads on it, of which the first is the owner.
  ObjectId mutex(unsigned lockers) {
    const ObjectId id = allocate(MessageType::AllocateMutex);
    send(MessageType::Lock, id, 0, lockers);
    return id;
  }

  void barrier(std::uint32_t count, unsigned arrivals) {
    send(MessageType::BarrierWait, allocate(MessageType::AllocateBarrier, count), 0, arrivals);
  }

  /// Sends `request` to a condition with `waiters` whose mutex has `lockers`.
  void condition(MessageType request, unsigned waiters, unsigned lockers) {
    const ObjectId lock = mutex(0);
    const Pointer address = layout_.address_of(lock);
    const ObjectId id = allocate(MessageType::AllocateCondition, address);
    for (unsigned waiter = 0; waiter < waiters; ++waiter) {
      send(MessageType::Lock, lock);
      send(MessageType::ConditionWait, id, address);
    }
    send(MessageType::Lock, lock, 0, lockers);
    send(request, id, address);
  }

  /// Sends `request`, with the sequence number `seen`, to a neocondition at 0 with `waiters`.
  void neocondition(MessageType request, unsigned waiters, std::uint32_t seen = 0) {
    const ObjectId id = allocate(MessageType::AllocateNeocondition);
    send(MessageType::NeoWait, id, 0, waiters);
    send(request, id, seen);
  }

  /// The owner needs no entry, so this many lockers take all but one.
  Bench& with_one_free_entry() {
    mutex(UnitParams{}.queue_entries);
    return *this;
  }

 private:
  Layout layout_;
  StateMachine machine_;
  Service last_;
  std::uint32_t threads_ = 0;
};

struct Scenario {
  std::string_view name;
  std::string_view state;
  void (*play)(Bench&);
};

using enum MessageType;

// clang-format off
constexpr auto scenarios = std::to_array<Scenario>({
    {"allocate.first", "all control entries free", [](Bench& b) { b.mutex(0); }},
    {"allocate.last", "three of four taken", [](Bench& b) { b.send(AllocateMutex, {}, 0, 4); }},
    {"free", "unused mutex", [](Bench& b) { b.send(Free, b.mutex(0)); }},
    {"lock.free", "no owner", [](Bench& b) { b.mutex(1); }},
    {"lock.first_waiter", "owned, nobody waiting", [](Bench& b) { b.mutex(2); }},
    {"lock.later_waiter", "owned, one waiting", [](Bench& b) { b.mutex(3); }},
    {"unlock.no_waiter", "nobody waiting", [](Bench& b) { b.send(Unlock, b.mutex(1)); }},
    {"unlock.one_waiter", "one waiting", [](Bench& b) { b.send(Unlock, b.mutex(2)); }},
    {"unlock.many_waiters", "two waiting", [](Bench& b) { b.send(Unlock, b.mutex(3)); }},
    {"barrier.last_free_entry", "1st of 2, one queue entry left",
     [](Bench& b) { b.with_one_free_entry().barrier(2, 1); }},
    {"barrier.first_arrival", "1st of 64", [](Bench& b) { b.barrier(64, 1); }},
    {"barrier.later_arrival", "2nd of 64", [](Bench& b) { b.barrier(64, 2); }},
    {"barrier.release_63", "64th of 64", [](Bench& b) { b.barrier(64, 64); }},
    {"cond_wait.last_free_entry", "alone, one queue entry left",
     [](Bench& b) { b.with_one_free_entry().condition(ConditionWait, 0, 1); }},
    {"cond_wait.first_waiter", "alone", [](Bench& b) { b.condition(ConditionWait, 0, 1); }},
    {"cond_wait.contended", "one waiting, two at the mutex",
     [](Bench& b) { b.condition(ConditionWait, 1, 3); }},
    {"broadcast.no_waiter", "nobody waiting", [](Bench& b) { b.condition(Broadcast, 0, 0); }},
    {"broadcast.mutex_held", "two waiting, mutex owned", [](Bench& b) { b.condition(Broadcast, 2, 1); }},
    {"broadcast.mutex_contended", "two waiting, one at the mutex",
     [](Bench& b) { b.condition(Broadcast, 2, 2); }},
    {"broadcast.mutex_free", "two waiting, no owner", [](Bench& b) { b.condition(Broadcast, 2, 0); }},
    {"signal.no_waiter", "nobody waiting", [](Bench& b) { b.condition(Signal, 0, 0); }},
    {"signal.mutex_free", "two waiting, no owner", [](Bench& b) { b.condition(Signal, 2, 0); }},
    {"signal.mutex_contended", "two waiting, one at the mutex",
     [](Bench& b) { b.condition(Signal, 2, 2); }},
    {"neo.sequence", "any", [](Bench& b) { b.neocondition(NeoSequence, 0); }},
    {"neo_wait.moved_on", "the number has changed", [](Bench& b) { b.neocondition(NeoWait, 0, 7); }},
    {"neo_wait.later_waiter", "one waiting", [](Bench& b) { b.neocondition(NeoWait, 1); }},
    {"neo_signal.no_waiter", "nobody waiting", [](Bench& b) { b.neocondition(NeoSignal, 0); }},
    {"neo_signal.waiter", "two waiting", [](Bench& b) { b.neocondition(NeoSignal, 2); }},
    {"neo_broadcast.no_waiter", "nobody waiting", [](Bench& b) { b.neocondition(NeoBroadcast, 0); }},
    {"neo_broadcast.release_63", "63 waiting", [](Bench& b) { b.neocondition(NeoBroadcast, 63); }},
});
// clang-format on

}  // namespace

std::vector<ScenarioLatency> measure_latencies(std::uint32_t spm_cycles,
                                               const std::string& variant) {
  std::vector<ScenarioLatency> table;
  for (const auto& [name, state, play] : scenarios) {
    Bench bench({.spm_cycles = spm_cycles, .variant = variant});
    play(bench);
    const Service& service = bench.last();
    table.push_back({name,
                     state,
                     service.accesses,
                     service.steps,
                     service.busy_cycles,
                     {},
                     service.idle_accesses});
    for (const TimedReply& reply : service.replies)
      table.back().reply_cycles.push_back(reply.after);
  }
  return table;
}

}  // namespace subutai::sync_unit
