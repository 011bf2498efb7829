#include <cerrno>
#include <ctime>

#include "sw_stack/program/calls/static_object.hpp"

namespace subutai::guest {
namespace {

enum class RwUse : std::uint8_t { Read, Write };

SyncObject* use_rwlock(Call& call) {
  constexpr Address mark_offset = 16;
  return use_static_object(call, call.argument(0), ObjectKind::RwLock, mark_offset);
}

/// `error` is the result if the deadline comes first.
CallEnd lock_rwlock(Call& call, RwUse use, std::optional<Cycles> deadline, int error) {
  if (!deadline) return CallEnd::returns(EINVAL);
  SyncObject* rwlock = use_rwlock(call);
  if (rwlock == nullptr) return CallEnd::native();
  if (rwlock->owner == &call.thread) return CallEnd::returns(error == EBUSY ? EBUSY : EDEADLK);

  // A reader that comes again must not queue behind a writer who waits for that very reader.
  const Address address = call.argument(0);
  const bool exclusive = use == RwUse::Write;
  const std::uint32_t reads = rwlock->readers > 0 ? call.holds().count(address) : 0;
  if (exclusive || reads == 0) {
    call.count_as(exclusive ? traces::Op::WriteLock : traces::Op::ReadLock, *rwlock, {*deadline});
    if (*deadline == never) {
      call.pthreads.rw_lock(call.thread, *rwlock, exclusive);
    } else if (!call.pthreads.rw_lock_until(call.thread, *rwlock, exclusive, *deadline)) {
      call.event.reset();
      return CallEnd::returns(error);
    }
  }
  call.holds().set(address, exclusive ? 0 : reads + 1);
  return CallEnd::returns(0);
}

CallEnd unlock_rwlock(Call& call) {
  SyncObject* rwlock = use_rwlock(call);
  if (rwlock == nullptr) return CallEnd::native();
  if (rwlock->owner == nullptr && rwlock->readers == 0) return CallEnd::returns(EPERM);
  const std::uint32_t reads = call.holds().count(call.argument(0));
  if (reads > 0) call.holds().set(call.argument(0), reads - 1);
  if (reads <= 1) Pthreads::rw_unlock(call.thread, call.count_as(traces::Op::RwUnlock, *rwlock));
  return CallEnd::returns(0);
}

CallEnd destroy_rwlock(Call& call) {
  call.destroy(ObjectKind::RwLock);
  return CallEnd::native();
}

template <RwUse Use>
struct RwLockCalls {
  static CallEnd lock(Call& call) { return lock_rwlock(call, Use, never, 0); }
  static CallEnd try_lock(Call& call) { return lock_rwlock(call, Use, at_once, EBUSY); }
  static CallEnd timed_lock(Call& call) {
    return lock_rwlock(call, Use, call.deadline(CLOCK_REALTIME, 1), ETIMEDOUT);
  }
  static CallEnd clock_lock(Call& call) {
    return lock_rwlock(call, Use, call.deadline(call.argument(1), 2), ETIMEDOUT);
  }
};

}  // namespace

CallFamily rwlock_calls() {
  using Reader = RwLockCalls<RwUse::Read>;
  using Writer = RwLockCalls<RwUse::Write>;
  static constexpr auto rows = std::to_array<CallRow>({
      {"pthread_rwlock_init", initialize_natively},
      {"pthread_rwlock_destroy", destroy_rwlock},
      {"pthread_rwlock_rdlock", Reader::lock},
      {"pthread_rwlock_tryrdlock", Reader::try_lock},
      {"pthread_rwlock_timedrdlock", Reader::timed_lock},
      {"pthread_rwlock_clockrdlock", Reader::clock_lock},
      {"pthread_rwlock_wrlock", Writer::lock},
      {"pthread_rwlock_trywrlock", Writer::try_lock},
      {"pthread_rwlock_timedwrlock", Writer::timed_lock},
      {"pthread_rwlock_clockwrlock", Writer::clock_lock},
      {"pthread_rwlock_unlock", unlock_rwlock},
  });
  return rows;
}

}  // namespace subutai::guest
