#include "sw_stack/backends/in_sync_unit.hpp"

namespace subutai::guest {
namespace {

using sync_unit::MessageType;

class SubutaiMutex final : public InSyncUnit<Mutex> {
 public:
  using InSyncUnit::InSyncUnit;

  void lock(Thread& self) override { take(self, &Mutex::lock); }
  void lock_after_wait(Thread& self) override { take(self, &Mutex::lock_after_wait); }

  void unlock(Thread& self) override {
    const Word word = self.load(word_);
    if (word == in_software) return fallback_->unlock(self);
    library_.unlock(self, sync_unit::ObjectId{word});
  }

  void destroy(Thread& self) override {
    for (Condition* condition : conditions_) condition->destroy(self);
    InSyncUnit::destroy(self);
  }

  /// For the mutex's owner: the request that would put `condition` beside it, if it is in hardware.
  std::optional<UnitRequest> adopt(Thread& self, Condition& condition) {
    const Word word = self.load(word_);
    if (word == in_software) return std::nullopt;
    conditions_.push_back(&condition);
    UnitRequest allocate = request(MessageType::AllocateCondition, word);
    allocate.value = library_.driver.layout().address_of(allocate.id);
    return allocate;
  }
  void disown(Condition& condition) { std::erase(conditions_, &condition); }

 private:
  void take(Thread& self, void (Mutex::*in_fallback)(Thread&)) {
    const Word word = bind(self, MessageType::AllocateMutex);
    if (word == in_software) return (*fallback_.*in_fallback)(self);
    ensure(granted(library_.lock(self, sync_unit::ObjectId{word}, word_)),
           "a lock was refused for good");
  }

  std::vector<Condition*> conditions_;
};

class SubutaiBarrier final : public InSyncUnit<Barrier> {
 public:
  SubutaiBarrier(SubutaiLibrary& library, const ObjectSpec& spec, std::unique_ptr<Barrier> fallback)
      : InSyncUnit(library, spec, std::move(fallback)),
        count_(spec.count),
        multicast_(library.unit.multicast && !spec.hints.crowded &&
                   library.driver.layout().low_half(spec.count) == spec.count) {}

  void init(Thread& self) override { word_of(self); }

  void wait(Thread& self) override {
    const Word word = word_of(self);
    if (word == in_software) return fallback_->wait(self);
    UnitRequest arrival = request(MessageType::BarrierWait, word);
    if (multicast_) arrival.value = awaits_multicast;
    ensure(granted(library_.driver.call(self, arrival)), "a barrier had no room for a waiter");
  }

 private:
  Word word_of(Thread& self) {
    return bind(self,
                multicast_ ? MessageType::AllocateMulticastBarrier : MessageType::AllocateBarrier,
                count_);
  }

  std::uint32_t count_;
  // A multicast frees all of a core's waiters, so none of them may belong to the next round.
  bool multicast_;
};

class SubutaiCondition final : public InSyncUnit<Condition> {
 public:
  SubutaiCondition(SubutaiLibrary& library, const ObjectSpec& spec,
                   std::unique_ptr<Condition> fallback)
      : InSyncUnit(library, spec, std::move(fallback)),
        several_mutexes_(spec.hints.several_mutexes) {}

  void wait(Thread& self, Mutex& mutex) override {
    Word word = self.load(word_);
    if (word == unbound) word = bind_beside(self, mutex);
    if (word != in_software && &mutex != host_) word = leave_unit(self);
    if (word == in_software) return fallback_->wait(self, mutex);
    const UnitRequest wait = request(MessageType::ConditionWait, word);
    Gauge& demand = library_.placement.queue_demand(wait.tile);
    demand.raise();
    const bool waited = granted(library_.driver.call(self, wait));
    if (!waited) {
      // We still own the mutex, so whoever signals after taking it sees the announcement.
      overflow_.announce(self, library_.futex_backend, name_, word_, word);
      const Word sequence = overflow_.sequence(self);
      mutex.unlock(self);
      overflow_.wait(self, sequence);
    }
    demand.lower();
    if (!waited) mutex.lock(self);
  }

  void signal(Thread& self) override { notify(self, MessageType::Signal, &Condition::signal); }
  void broadcast(Thread& self) override {
    notify(self, MessageType::Broadcast, &Condition::broadcast);
  }

 private:
  // The caller holds the mutex, so nobody else is binding.
  Word bind_beside(Thread& self, Mutex& mutex) {
    Placement& placement = library_.placement;
    host_ = dynamic_cast<SubutaiMutex*>(&mutex);
    Word word = in_software;
    if (several_mutexes_) {
      allocation_ = placement.fall_back(name_, Fallback::SeveralMutexes);
    } else if (const auto allocate = host_ != nullptr ? host_->adopt(self, *this) : std::nullopt) {
      allocation_ = placement.allocate_exactly(self, name_, *allocate);
      if (allocation_.in_hardware()) {
        word = index(allocation_.id) | Word{allocate->value} << mutex_address_shift;
      }
    } else {
      allocation_ = placement.fall_back(name_, Fallback::MutexInSoftware);
    }
    self.store(word_, word);
    return word;
  }

  // POSIX lets a condition change its mutex only while nobody waits, so no waiter is left behind.
  Word leave_unit(Thread& self) {
    host_->disown(*this);
    library_.placement.release(self, allocation_);
    allocation_ = library_.placement.fall_back(name_, Fallback::SeveralMutexes);
    self.store(word_, in_software);
    return in_software;
  }

  void notify(Thread& self, MessageType type, void (Condition::*in_fallback)(Thread&)) {
    const Word word = self.load(word_);
    if (word == unbound) return self.execute(library_.costs.library_call_cycles);
    if (word == in_software) return (*fallback_.*in_fallback)(self);
    library_.driver.post(self, request(type, word));
    overflow_.notify(self, word, type == MessageType::Broadcast);
  }

  bool several_mutexes_;
  SubutaiMutex* host_ = nullptr;  // Stands for the mutex's address in the word.
  OverflowWaiters overflow_;
};

class SubutaiNeocondition final : public InSyncUnit<Neocondition> {
 public:
  using InSyncUnit::InSyncUnit;

  Word sequence(Thread& self) override {
    const Word word = bind(self, MessageType::AllocateNeocondition);
    if (word == in_software) return fallback_->sequence(self);
    const Word in_unit =
        index(library_.driver.call(self, request(MessageType::NeoSequence, word)).id);
    if ((word & has_overflowed) == 0) return in_unit;
    return in_unit | (overflow_.sequence(self) + 1) << overflow_shift;
  }

  void wait(Thread& self, Word sequence) override {
    const Word word = self.load(word_);
    if (word == in_software) return fallback_->wait(self, sequence);
    UnitRequest wait = request(MessageType::NeoWait, word);
    wait.value = static_cast<std::uint32_t>(sequence);
    Gauge& demand = library_.placement.queue_demand(wait.tile);
    demand.raise();
    if (!granted(library_.driver.call(self, wait))) wait_in_software(self, word, sequence);
    demand.lower();
  }

  // Until it is bound, nobody has read a sequence number, and whoever does will see the predicate.
  void notify(Thread& self, bool everyone) override {
    const Word word = self.load(word_);
    if (word < in_software) return self.execute(library_.costs.library_call_cycles);
    if (word == in_software) return fallback_->notify(self, everyone);
    library_.driver.post(
        self, request(everyone ? MessageType::NeoBroadcast : MessageType::NeoSignal, word));
    overflow_.notify(self, word, everyone);
  }

  bool notifies_late() const override { return true; }

 private:
  // Above the unit's number, a sequence holds that of the overflow plus one, or else 0.
  static constexpr unsigned overflow_shift = 32;

  // A signal that missed the announcement may still be on its way to the unit. So a thread sleeps
  // here only if it has tested its predicate since the announcement, and otherwise returns to do
  // so.
  void wait_in_software(Thread& self, Word word, Word sequence) {
    if (const Word in_overflow = sequence >> overflow_shift; in_overflow != 0)
      return overflow_.wait(self, in_overflow - 1);
    overflow_.announce(self, library_.futex_backend, name_, word_, word);
  }

  OverflowWaiters overflow_;
};

class SubutaiLocation final : public InSyncUnit<Location> {
 public:
  SubutaiLocation(SubutaiLibrary& library, const ObjectSpec& spec,
                  std::unique_ptr<Location> fallback)
      : InSyncUnit(library, spec, std::move(fallback)),
        rotation_(*spec.rotation),
        entries_(library.heap.allocate_lines(rotation_.handles.size() / 8 + 1)) {}

  void acquire(Thread& self, Seat seat) override {
    const Word word = bind(self, MessageType::AllocateLocation,
                           static_cast<std::uint32_t>(rotation_.handles.size()));
    if (word == in_software) return fallback_->acquire(self, seat);
    UnitRequest acquire = request(MessageType::AcquireHandle, word);
    acquire.value = static_cast<std::uint32_t>(self.load(field(entries_, seat)));
    library_.driver.call(self, acquire);
  }

  void release(Thread& self) override {
    const Word word = self.load(word_);
    if (word == in_software) return fallback_->release(self);
    library_.driver.post(self, request(MessageType::ReleaseHandle, word));
  }

  // Its handles stay queued, so it keeps its entries to the end.
  void destroy(Thread& /*self*/) override {}

 private:
  void initialize_entry(Thread& self, Word word) override {
    UnitRequest insert = request(MessageType::InsertHandle, word);
    for (const Rotation::Slot& slot : rotation_.slots) {
      for (std::uint32_t member = 0; member < slot.size; ++member) {
        insert.value = (member == 0 ? sync_unit::handle_starts_slot : 0) |
                       (member < slot.iterative ? sync_unit::handle_is_iterative : 0);
        self.store(field(entries_, slot.first + member), library_.driver.call(self, insert).value);
      }
    }
    library_.driver.post(self, request(MessageType::StartLocation, word));
  }

  const Rotation& rotation_;
  Address entries_;  // Each handle's entry in the scratchpad, by seat.
};

/// The unit has no reader-writer lock and no semaphore, so those stay on the futex.
class SubutaiBackend final : public PartialBackend {
 public:
  SubutaiBackend(Backends& backends, std::string_view name)
      : PartialBackend(backends.software()), library_(backends, name) {}

  std::unique_ptr<Mutex> make_mutex(const ObjectSpec& spec) override {
    if (mutexes_adapt()) return make_adaptive_mutex(library_, spec);
    return std::make_unique<SubutaiMutex>(library_, spec, PartialBackend::make_mutex(spec));
  }
  std::unique_ptr<Barrier> make_barrier(const ObjectSpec& spec) override {
    return std::make_unique<SubutaiBarrier>(library_, spec, PartialBackend::make_barrier(spec));
  }
  std::unique_ptr<Condition> make_condition(const ObjectSpec& spec) override {
    // A condition in hardware would pin its mutex there.
    if (mutexes_adapt()) return PartialBackend::make_condition(spec);
    return std::make_unique<SubutaiCondition>(library_, spec, PartialBackend::make_condition(spec));
  }

  std::unique_ptr<Neocondition> make_neocondition(const ObjectSpec& spec) override {
    return std::make_unique<SubutaiNeocondition>(library_, spec,
                                                 PartialBackend::make_neocondition(spec));
  }

  std::unique_ptr<Location> make_location(const ObjectSpec& spec) override {
    return std::make_unique<SubutaiLocation>(library_, spec, PartialBackend::make_location(spec));
  }

 private:
  bool mutexes_adapt() const {
    return library_.params.placement.policy == PlacementPolicy::OnContention;
  }

  SubutaiLibrary library_;
};

}  // namespace

std::unique_ptr<Backend> make_subutai_backend(Backends& backends, std::string_view name) {
  return std::make_unique<SubutaiBackend>(backends, name);
}

}  // namespace subutai::guest
