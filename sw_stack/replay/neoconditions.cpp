#include "sw_stack/replay/neoconditions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "traces/summary.hpp"
#include "traces/walk.hpp"

namespace subutai::guest {
namespace {

using traces::Op;

/// What the trace shows of a mutex that some wait uses.
struct MutexUse {
  std::set<ObjectIndex> conditions;
  std::set<ObjectIndex> variables;
  std::string_view needed_because;  // Empty while its sections serve only the waits.
};
using MutexUses = std::map<ObjectIndex, MutexUse>;

std::string_view need_shown_by(const traces::Event& event, ObjectIndex mutex, const MutexUse& use,
                               bool notified, const traces::Trace& trace) {
  switch (event.op()) {
    case Op::Read:
    case Op::Write:
      return "its mutex's sections access other memory";
    case Op::Add:
      if (!use.variables.contains(event.operand()))
        return "its mutex's sections change another variable";
      if (static_cast<std::int64_t>(event.value()) < 0)
        return "its variable is lowered under the mutex";
      return notified ? "a section signals before it changes the variable" : "";
    case Op::CondWait:
      if (trace.waits[event.value()].mutex == mutex) return "";
      break;
    case Op::Compute:
    case Op::Fetch:
    case Op::CondSignal:
    case Op::CondBroadcast:
      return "";
    default:
      break;
  }
  return "its mutex's sections make other calls";
}

void inspect_sections(const traces::Program& program, const traces::Trace& trace, MutexUses& uses) {
  std::map<ObjectIndex, bool> held;  // To whether the section has signalled.
  traces::for_each_event(program, [&](const traces::Event& event, std::size_t, std::uint64_t) {
    if (event.op() == Op::Unlock) held.erase(event.operand());
    for (auto& [mutex, notified] : held) {
      MutexUse& use = uses.at(mutex);
      if (use.needed_because.empty())
        use.needed_because = need_shown_by(event, mutex, use, notified, trace);
      notified = notified || event.op() == Op::CondSignal || event.op() == Op::CondBroadcast;
    }
    if (event.op() == Op::Lock && uses.contains(event.operand())) held[event.operand()] = false;
  });
}

MutexUses find_mutex_uses(const traces::Trace& trace) {
  MutexUses uses;
  for (const traces::Program& program : trace.programs) {
    traces::for_each_event(program, [&](const traces::Event& event, std::size_t, std::uint64_t) {
      if (event.op() != Op::CondWait) return;
      const traces::Wait& wait = trace.waits[event.value()];
      uses[wait.mutex].conditions.insert(event.operand());
      if (!wait.recorded) uses[wait.mutex].variables.insert(wait.variable);
    });
  }
  for (const traces::Program& program : trace.programs) inspect_sections(program, trace, uses);
  return uses;
}

std::string_view first_need(const std::vector<const MutexUse*>& mutexes) {
  for (const MutexUse* use : mutexes) {
    if (!use->needed_because.empty()) return use->needed_because;
  }
  return mutexes.empty() ? "nobody waits on it" : "";
}

}  // namespace

NeoconditionPlan::NeoconditionPlan(const traces::Trace& trace, const ReplayParams& params)
    : affected_(trace.objects.size()) {
  if (params.neoconditions.empty() && !params.convert_conditions) return;
  MutexUses uses = find_mutex_uses(trace);
  std::map<ObjectIndex, std::vector<const MutexUse*>> mutexes_of;
  for (const auto& [mutex, use] : uses) {
    for (const ObjectIndex condition : use.conditions) mutexes_of[condition].push_back(&use);
  }

  const bool has_accesses = traces::summarize(trace).has_accesses;
  const std::set<std::string> named(params.neoconditions.begin(), params.neoconditions.end());
  for (ObjectIndex object = 0; object < trace.objects.size(); ++object) {
    if (trace.objects[object].kind != traces::ObjectKind::Condition) continue;
    const bool is_named = named.contains(trace.objects[object].name);
    if (!is_named && !params.convert_conditions) continue;
    const std::string_view need = has_accesses ? first_need(mutexes_of[object])
                                               : "the trace has no memory accesses to judge by";
    affected_[object] = is_named || need.empty();
    verdicts_.push_back({object, affected_[object], false, need});
  }

  for (auto& [mutex, use] : uses) {
    const bool all_converted = std::ranges::all_of(
        use.conditions, [&](ObjectIndex condition) { return affects(condition); });
    if (use.needed_because.empty() && !all_converted)
      use.needed_because = "another condition uses its mutex";
    affected_[mutex] = use.needed_because.empty();
  }
  for (Verdict& verdict : verdicts_) {
    if (!verdict.converted) continue;
    verdict.reason = first_need(mutexes_of[verdict.condition]);
    verdict.mutex_dropped = verdict.reason.empty();
  }
}

}  // namespace subutai::guest
