#include "sw_stack/backends/subutai_mutex.hpp"

namespace subutai::guest {

using sync_unit::MessageType;

void SubutaiMutex::take(Thread& self, void (Mutex::*in_fallback)(Thread&)) {
  const Word word = bind(self, MessageType::AllocateMutex);
  if (word == in_software) return (*fallback_.*in_fallback)(self);
  ensure(granted(library_.lock(self, sync_unit::ObjectId{word}, standby_tail_, never)),
         "the unit refused a Lock that may stand by");
}

bool SubutaiMutex::lock_until(Thread& self, Cycles deadline) {
  const Word word = bind(self, MessageType::AllocateMutex);
  if (word == in_software) return fallback_->lock_until(self, deadline);
  return granted(library_.lock(self, sync_unit::ObjectId{word}, standby_tail_, deadline));
}

void SubutaiMutex::unlock(Thread& self) {
  const Word word = self.load(word_);
  if (word == in_software) return fallback_->unlock(self);
  library_.unlock(self, sync_unit::ObjectId{word});
}

void SubutaiMutex::destroy(Thread& self) {
  for (SubutaiCondition& condition : conditions_) condition.destroy(self);
  InSyncUnit::destroy(self);
}

// Its conditions keep their entries. They have no waiters, so no Signal will reach for the mutex.
void SubutaiMutex::dispose(Thread& self) {
  conditions_.clear();
  library_.give_back_standby_tail(self, word_, standby_tail_);
  InSyncUnit::dispose(self);
}

std::optional<UnitRequest> SubutaiMutex::attach(Thread& self, SubutaiCondition& condition) {
  const Word word = self.load(word_);
  if (word == in_software) return std::nullopt;
  condition.unlink();
  conditions_.push_back(condition);
  UnitRequest allocate = request(MessageType::AllocateCondition, word);
  allocate.value = library_.driver.layout().address_of(allocate.id);
  return allocate;
}

WaitResult SubutaiCondition::wait(Thread& self, Mutex& mutex, WaitLimits limits) {
  Word word = self.load(word_);
  if (word == in_software) return fallback_->wait(self, mutex, limits);
  if (waiters_ > 0 && &mutex != mutex_ && !several_mutexes_) return stand_back(self, mutex, limits);
  ++waiters_;
  word = word_for(self, mutex, word);
  const WaitResult result = word == in_software ? fallback_->wait(self, mutex, limits)
                                                : wait_in_unit(self, mutex, word, limits);
  --waiters_;
  return result;
}

// A waiter that a Signal has passed on to the mutex is beyond the reach of its Cancel. It gets the
// grant, and so reports the signal that it has used up.
WaitResult SubutaiCondition::wait_in_unit(Thread& self, Mutex& mutex, Word word,
                                          WaitLimits limits) {
  const UnitRequest wait = request(MessageType::ConditionWait, word);
  WaitResult result{};
  {
    const QueueDemand demand = library_.placement.queue_demand(wait.tile);
    const sync_unit::Message reply = library_.driver.call(self, wait, limits);
    if (granted(reply)) return WaitResult::Woken;
    if (reply.type == MessageType::Cancelled) {
      result = self.now() >= limits.deadline ? WaitResult::TimedOut : WaitResult::Interrupted;
    } else {
      // We still own the mutex, so whoever signals after taking it sees the announcement.
      overflow_.announce(self, library_.futex_library, name_, word_, word);
      const Word sequence = overflow_.sequence(self);
      mutex.unlock(self);
      result = overflow_.wait(self, sequence, limits);
    }
  }
  mutex.lock(self);
  return result;
}

// The condition cannot change its mutex until the waiters of the old one have left. Meanwhile a
// wait with the new one ends at once, as a wake-up without a signal.
WaitResult SubutaiCondition::stand_back(Thread& self, Mutex& mutex, WaitLimits limits) {
  mutex.unlock(self);
  library_.kernel.yield(self);
  mutex.lock(self);
  if (self.now() >= limits.deadline) return WaitResult::TimedOut;
  return limits.interruptible && self.signal_pending() ? WaitResult::Interrupted
                                                       : WaitResult::Woken;
}

// A condition whose mutex was destroyed moves beside its new one. One that changes between live
// mutexes may well change back, so it goes to software for good.
Word SubutaiCondition::word_for(Thread& self, Mutex& mutex, Word word) {
  const bool same_mutex = std::exchange(mutex_, &mutex) == &mutex;
  if (word == unbound) return bind_beside(self, mutex);
  if (is_linked() && same_mutex) return word;
  const bool old_mutex_lives = is_linked();
  unlink();
  library_.placement.release(self, allocation_);
  if (!old_mutex_lives) return bind_beside(self, mutex);
  allocation_ = library_.placement.fall_back(name_, Fallback::SeveralMutexes);
  self.store(word_, in_software);
  return in_software;
}

// The caller holds the mutex, so nobody else is binding.
Word SubutaiCondition::bind_beside(Thread& self, Mutex& mutex) {
  Placement& placement = library_.placement;
  auto* in_unit = dynamic_cast<SubutaiMutex*>(&mutex);
  Word word = in_software;
  if (several_mutexes_) {
    allocation_ = placement.fall_back(name_, Fallback::SeveralMutexes);
  } else if (const auto allocate =
                 in_unit != nullptr ? in_unit->attach(self, *this) : std::nullopt) {
    allocation_ = placement.allocate_exactly(self, name_, *allocate);
    if (allocation_.in_hardware())
      word = index(allocation_.id) | Word{allocate->value} << mutex_address_shift;
  } else {
    allocation_ = placement.fall_back(name_, Fallback::MutexInSoftware);
  }
  self.store(word_, word);
  return word;
}

void SubutaiCondition::signal(Thread& self) {
  notify(self, MessageType::Signal, &Condition::signal);
}

void SubutaiCondition::broadcast(Thread& self) {
  notify(self, MessageType::Broadcast, &Condition::broadcast);
}

void SubutaiCondition::notify(Thread& self, MessageType type,
                              void (Condition::*in_fallback)(Thread&)) {
  const Word word = self.load(word_);
  if (word == unbound) return self.execute(library_.costs.library_call_cycles);
  if (word == in_software) return (*fallback_.*in_fallback)(self);
  library_.driver.post(self, request(type, word));
  overflow_.notify(self, word, type == MessageType::Broadcast);
}

void SubutaiCondition::dispose(Thread& self) {
  overflow_.dispose(self);
  InSyncUnit::dispose(self);
}

}  // namespace subutai::guest
