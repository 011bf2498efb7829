#include "sw_stack/shim/object_table.hpp"

#include "sim/errors.hpp"

namespace subutai::guest {
namespace {

std::unique_ptr<Primitive> make_primitive(Backend& backend, const ObjectSpec& spec) {
  switch (spec.kind) {
    case ObjectKind::Mutex:
      return backend.make_mutex(spec);
    case ObjectKind::Barrier:
      return backend.make_barrier(spec);
    case ObjectKind::Condition:
      if (spec.hints.neocondition) return backend.make_neocondition(spec);
      return backend.make_condition(spec);
    case ObjectKind::RwLock:
      return backend.make_rwlock(spec);
    case ObjectKind::Semaphore:
      return backend.make_semaphore(spec);
    case ObjectKind::Location:
      break;
  }
  return backend.make_location(spec);
}

}  // namespace

bool ObjectTable::needs_section_shape(const std::string& name) const {
  return backends_.row_for(name, ObjectKind::Mutex).traits.delegates;
}

SyncObject& ObjectTable::add(const ObjectSpec& spec) {
  const ObjectHints& hints = spec.hints;
  check_takes_traces(backends_.params());
  const BackendRow& row = backends_.row_for(spec.name, spec.kind);
  // An elided mutex is never called, so it must not cost a server core.
  const bool to_futex = row.traits.delegates && hints.elided;
  const bool to_delegate = row.traits.delegates && !to_futex && spec.kind == ObjectKind::Mutex;
  if (to_delegate && !hints.sections) {
    throw InputError(
        "back end {} must know the critical sections of mutex '{}' before they run, which only a "
        "trace can tell it; run the program with --emit-trace FILE, and then run that trace",
        row.name, spec.name);
  }
  SyncObject& object = objects_.emplace_back(SyncObject{
      spec.name, spec.kind, spec.count, hints.crowded, hints.neocondition, hints.elided});
  object.primitive = make_primitive(to_futex ? backends_.software() : backends_.of(row), spec);
  object.delegating = dynamic_cast<DelegatingMutex*>(object.primitive.get());
  if (to_delegate && object.delegating == nullptr) object.undelegated = *hints.sections;
  if (spec.rotation != nullptr) object.turns = std::make_unique<Turns>(*spec.rotation);
  return object;
}

}  // namespace subutai::guest
