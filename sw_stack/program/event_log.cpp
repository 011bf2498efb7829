#include "sw_stack/program/event_log.hpp"

#include "traces/syntax.hpp"

namespace subutai::guest {

void EventLog::watch_threads(const Module& module, Hooks& hooks) {
  using traces::Op;
  // C11's thrd_create calls pthread_create, but thrd_join goes past pthread_join.
  static constexpr auto rows = std::to_array<std::pair<std::string_view, Op>>({
      {"pthread_create", Op::Create},
      {"pthread_join", Op::Join},
      {"pthread_timedjoin_np", Op::Join},
      {"pthread_clockjoin_np", Op::Join},
      {"thrd_join", Op::Join},
  });
  for (const auto& row : rows) {
    const Address entry = module.address_of(row.first);
    if (entry == 0) continue;
    if (row.second == Op::Join) watch_join(entry, hooks);
    hooks.watch(entry, [this, &hooks, op = row.second](Task& task) {
      hooks.on_return(task, [this, op, begin = task.thread().now()](Task& caller, bool returned) {
        if (returned && caller.hart().registers.x[riscv::abi::a0] == 0) record(caller, {op, begin});
      });
    });
  }
  watch_join(module.address_of("pthread_tryjoin_np"), hooks);
}

void EventLog::watch_join(Address entry, Hooks& hooks) {
  if (observer_ == nullptr || entry == 0) return;
  hooks.watch(entry, [this, &hooks](Task& task) {
    observer_->join_began(task, task.hart().registers.x[riscv::abi::a0]);
    hooks.on_return(task, [this](Task& caller, bool returned) {
      if (returned && caller.hart().registers.x[riscv::abi::a0] == 0)
        observer_->join_succeeded(caller);
    });
  });
}

void EventLog::record(Task& task, const CallEvent& event) {
  const Cycles now = task.thread().now();
  CallStats& calls = process_.calls();
  calls.operations[index(event.op)].add(now - event.begin);
  if (event.op == traces::Op::Lock)
    (event.queued ? calls.queued_locks : calls.free_locks).add(now - event.begin);
  ++calls.events_done;
  calls.last_progress = now;
  if (Observer* observer = process_.kernel().observer()) {
    observer->event_ran(task.thread().identity(), keyword(event.op), event.object, event.begin,
                        now);
  }
}

}  // namespace subutai::guest
