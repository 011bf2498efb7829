// Locks without types or error codes: spin locks, and GNU OpenMP's locks and critical sections.
// Each becomes a mutex of the back end, as a spin lock does in a recording.

#include <cerrno>

#include "sw_stack/program/call.hpp"

namespace subutai::guest {
namespace {

SyncObject& use_plain_lock(Call& call) {
  return call.objects.find_or_add(call.task, call.argument(0), {ObjectKind::Mutex});
}

SyncObject* find_plain_lock(Call& call) {
  return call.objects.find(call.argument(0), ObjectKind::Mutex);
}

CallEnd take_plain_lock(Call& call) {
  call.lock(use_plain_lock(call));
  return CallEnd::returns(0);
}

bool try_plain_lock(Call& call) { return call.lock(use_plain_lock(call), at_once); }

CallEnd release_plain_lock(Call& call) {
  call.unlock(find_plain_lock(call));
  return CallEnd::returns(0);
}

CallEnd destroy_plain_lock(Call& call) {
  call.destroy(ObjectKind::Mutex);
  return CallEnd::returns(0);
}

// A nestable lock belongs to an OpenMP task, of which a thread may have several. So the back end
// only decides between threads, and libgomp's own function then counts and decides between tasks.

bool holds_nest_lock(Call& call) {
  const SyncObject* lock = find_plain_lock(call);
  return lock != nullptr && lock->owner == &call.thread;
}

CallEnd set_nest_lock(Call& call) {
  if (!holds_nest_lock(call)) take_plain_lock(call);
  return CallEnd::native();
}

CallEnd test_nest_lock(Call& call) {
  return holds_nest_lock(call) || try_plain_lock(call) ? CallEnd::native() : CallEnd::returns(0);
}

CallEnd unset_nest_lock(Call& call) {
  constexpr Address depth_offset = 4;
  if (holds_nest_lock(call) && call.field<std::int32_t>(depth_offset) == 1)
    release_plain_lock(call);
  return CallEnd::native();
}

/// One of libgomp's two locks for the whole program. Its key is no address that a program can use.
struct GlobalLock {
  Address key;
  const char* name;
};
constexpr GlobalLock critical_lock{1, "omp.critical"};
constexpr GlobalLock atomic_lock{2, "omp.atomic"};

template <const GlobalLock& Lock>
CallEnd take_global_lock(Call& call) {
  call.lock(call.objects.find_or_add(
      call.task, Lock.key, {.kind = ObjectKind::Mutex, .name = Lock.name, .in_memory = false}));
  return CallEnd::returns(0);
}

template <const GlobalLock& Lock>
CallEnd release_global_lock(Call& call) {
  call.unlock(call.objects.find(Lock.key, ObjectKind::Mutex));
  return CallEnd::returns(0);
}

}  // namespace

CallFamily spin_lock_calls() {
  static constexpr auto rows = std::to_array<CallRow>({
      {"pthread_spin_init", initialize_natively},
      {"pthread_spin_destroy", destroy_plain_lock},
      {"pthread_spin_lock", take_plain_lock},
      {"pthread_spin_trylock",
       [](Call& call) { return CallEnd::returns(try_plain_lock(call) ? 0 : EBUSY); }},
      {"pthread_spin_unlock", release_plain_lock},
  });
  return rows;
}

CallFamily openmp_lock_calls() {
  static constexpr auto rows = std::to_array<CallRow>({
      {"GOMP_critical_start", take_global_lock<critical_lock>},
      {"GOMP_critical_end", release_global_lock<critical_lock>},
      {"GOMP_critical_name_start", take_plain_lock},
      {"GOMP_critical_name_end", release_plain_lock},
      {"GOMP_atomic_start", take_global_lock<atomic_lock>},
      {"GOMP_atomic_end", release_global_lock<atomic_lock>},

      {"omp_init_lock", initialize_natively},
      {"omp_destroy_lock", destroy_plain_lock},
      {"omp_set_lock", take_plain_lock},
      {"omp_test_lock", [](Call& call) { return CallEnd::returns(try_plain_lock(call) ? 1 : 0); }},
      {"omp_unset_lock", release_plain_lock},

      {"omp_init_nest_lock", initialize_natively},
      {"omp_destroy_nest_lock", destroy_plain_lock},
      {"omp_set_nest_lock", set_nest_lock},
      {"omp_test_nest_lock", test_nest_lock},
      {"omp_unset_nest_lock", unset_nest_lock},
  });
  return rows;
}

}  // namespace subutai::guest
