#include "sw_stack/replay/hints.hpp"

#include "sw_stack/replay/section_shapes.hpp"

namespace subutai::guest {
namespace {

std::vector<bool> conditions_with_several_mutexes(const traces::Trace& trace) {
  std::vector<bool> several(trace.objects.size());
  if (trace.waits.empty()) return several;
  std::vector<std::optional<ObjectIndex>> mutex_of(trace.objects.size());
  for (const traces::Program& program : trace.programs) {
    for (const traces::Event& event : program.events) {
      if (event.op() != traces::Op::CondWait) continue;
      const ObjectIndex mutex = trace.waits[event.value()].mutex;
      if (std::exchange(mutex_of[event.operand()], mutex).value_or(mutex) != mutex) {
        several[event.operand()] = true;
      }
    }
  }
  return several;
}

std::vector<bool> crowded_barriers(const traces::Trace& trace) {
  const auto threads_per_program = trace.threads_per_program();
  std::vector<bool> crowded(trace.objects.size());
  std::vector<std::uint32_t> users(trace.objects.size());
  std::vector<std::uint32_t> programs_counted(trace.objects.size());
  for (std::uint32_t program = 0; program < trace.programs.size(); ++program) {
    for (const traces::Event& event : trace.programs[program].events) {
      if (event.op() != traces::Op::BarrierWait) continue;
      const ObjectIndex barrier = event.operand();
      if (std::exchange(programs_counted[barrier], program + 1) > program) continue;
      users[barrier] += threads_per_program[program];
      crowded[barrier] = users[barrier] > trace.objects[barrier].count;
    }
  }
  return crowded;
}

}  // namespace

std::optional<ObjectKind> library_kind(traces::ObjectKind kind) {
  switch (kind) {
    case traces::ObjectKind::Mutex:
      return ObjectKind::Mutex;
    case traces::ObjectKind::Barrier:
      return ObjectKind::Barrier;
    case traces::ObjectKind::Condition:
      return ObjectKind::Condition;
    case traces::ObjectKind::RwLock:
      return ObjectKind::RwLock;
    case traces::ObjectKind::Semaphore:
      return ObjectKind::Semaphore;
    case traces::ObjectKind::Location:
      return ObjectKind::Location;
    case traces::ObjectKind::Variable:
    case traces::ObjectKind::Handle:
    case traces::ObjectKind::Mark:
      break;
  }
  return std::nullopt;
}

std::vector<SyncObject*> add_objects_with_hints(const traces::Trace& trace,
                                                const NeoconditionPlan& neoconditions,
                                                ObjectTable& table) {
  const std::vector<bool> crowded = crowded_barriers(trace);
  const std::vector<bool> several_mutexes = conditions_with_several_mutexes(trace);
  std::vector<SectionShape> shapes;  // They take a pass over the trace, so are found on demand.
  std::vector<SyncObject*> objects(trace.objects.size());
  for (ObjectIndex number = 0; number < objects.size(); ++number) {
    const traces::Object& object = trace.objects[number];
    const std::optional<ObjectKind> kind = library_kind(object.kind);
    if (!kind) continue;
    ObjectSpec spec{object.name, *kind, object.count};
    spec.hints = {.crowded = crowded[number],
                  .several_mutexes = several_mutexes[number],
                  .neocondition = kind == ObjectKind::Condition && neoconditions.affects(number),
                  .elided = kind == ObjectKind::Mutex && neoconditions.affects(number)};
    if (kind == ObjectKind::Location) spec.rotation = &trace.rotation(number);
    if (kind == ObjectKind::Mutex && table.needs_section_shape(object.name)) {
      if (shapes.empty()) shapes = find_section_shapes(trace);
      spec.hints.sections = shapes[number];
    }
    objects[number] = &table.add(spec);
  }
  return objects;
}

}  // namespace subutai::guest
