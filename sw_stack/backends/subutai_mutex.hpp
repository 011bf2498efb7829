#pragma once

// The mutex and the condition of the `subutai` back end, which share a unit.

#include <boost/intrusive/list.hpp>

#include "sw_stack/backends/in_sync_unit.hpp"

namespace subutai::guest {

class SubutaiMutex;

/// Links a condition to the mutex that it lives beside. The link ends when either is deleted.
using BesideMutex =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

class SubutaiCondition final : public InSyncUnit<Condition>, public BesideMutex {
 public:
  SubutaiCondition(SubutaiLibrary& library, const ObjectSpec& spec,
                   std::unique_ptr<Condition> fallback)
      : InSyncUnit(library, spec, std::move(fallback)),
        several_mutexes_(spec.hints.several_mutexes) {}

  WaitResult wait(Thread& self, Mutex& mutex, WaitLimits limits) override;
  void signal(Thread& self) override;
  void broadcast(Thread& self) override;
  void dispose(Thread& self) override;

 private:
  WaitResult wait_in_unit(Thread& self, Mutex& mutex, Word word, WaitLimits limits);
  WaitResult stand_back(Thread& self, Mutex& mutex, WaitLimits limits);
  Word word_for(Thread& self, Mutex& mutex, Word word);
  Word bind_beside(Thread& self, Mutex& mutex);
  void notify(Thread& self, sync_unit::MessageType type, void (Condition::*in_fallback)(Thread&));

  bool several_mutexes_;
  // These two stand for further words of the condition's line.
  const Mutex* mutex_ = nullptr;  // Of the latest wait.
  std::uint32_t waiters_ = 0;     // Without those that found the condition in software.
  OverflowWaiters overflow_;
};

class SubutaiMutex final : public InSyncUnit<Mutex> {
 public:
  using InSyncUnit::InSyncUnit;

  void lock(Thread& self) override { take(self, &Mutex::lock); }
  void lock_after_wait(Thread& self) override { take(self, &Mutex::lock_after_wait); }
  bool lock_until(Thread& self, Cycles deadline) override;
  void unlock(Thread& self) override;
  void destroy(Thread& self) override;
  void dispose(Thread& self) override;

  /// Returns the request that allocates `condition` in this mutex's unit, or nothing if the mutex
  /// is in software. The caller owns the mutex.
  std::optional<UnitRequest> attach(Thread& self, SubutaiCondition& condition);

 private:
  void take(Thread& self, void (Mutex::*in_fallback)(Thread&));

  Address standby_tail_ = library_.take_standby_tail(word_);
  boost::intrusive::list<SubutaiCondition, boost::intrusive::constant_time_size<false>> conditions_;
};

}  // namespace subutai::guest
