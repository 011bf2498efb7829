// A mutex that starts as a futex, moves to a sync unit once it is contended, and moves back if that
// does not pay or the unit takes its entry for another object.
//
// One word is the futex's state or, while the mutex is in hardware, its id. Only the owner moves
// the mutex, and only as it lets go. Whoever gets a grant from a unit checks that the word still
// holds that id; if not, it gives the grant back and starts again. So the two places never both
// have an owner.

#include "sw_stack/backends/subutai_library.hpp"

namespace subutai::guest {
namespace {

class AdaptiveMutex final : public Mutex {
 public:
  AdaptiveMutex(SubutaiLibrary& library, const ObjectSpec& spec)
      : library_(library),
        name_(spec.name),
        word_(library.memory.take_word(spec)),
        standby_tail_(library.take_standby_tail(word_)),
        move_threshold_(library.params.placement.contended_locks) {}

  void lock(Thread& self) override { take_as(self, locked, never); }
  bool lock_until(Thread& self, Cycles deadline) override {
    return take_as(self, locked, deadline);
  }
  void lock_after_wait(Thread& self) override { take_as(self, contended, never); }

  void unlock(Thread& self) override {
    if (owned_in_hardware_) return unlock_in_hardware(self);
    self.execute(library_.futex_costs.library_call_cycles);
    self.load(word_);
    self.write_beside(word_);
    if (move_score_ >= move_threshold_ && move_to_hardware(self)) return;
    if (self.swap(word_, unlocked) == contended) library_.futex.wake(self, word_, 1);
  }

  void destroy(Thread& self) override {
    if (allocation_.in_hardware()) library_.placement.release(self, allocation_);
  }

  void dispose(Thread& self) override {
    destroy(self);
    library_.give_back_standby_tail(self, word_, standby_tail_);
    library_.memory.give_back(self, word_);
  }

  ObjectHome home() const override {
    return allocation_.in_hardware() ? ObjectHome{library_.name, allocation_.tile, true}
                                     : ObjectHome{"futex"};
  }

 private:
  static constexpr Word unlocked = 0, locked = 1, contended = 2;
  enum class Outcome : std::uint8_t { Owner, GaveUp, Moved };

  static bool is_id(Word word) { return word > contended; }

  /// `mark` is the state to leave if the futex can be had without sleeping.
  bool take_as(Thread& self, Word mark, Cycles deadline) {
    Word seen = self.load(word_);
    if (!is_id(seen)) self.execute(library_.futex_costs.library_call_cycles);
    for (bool waited = false;;) {
      if (!is_id(seen)) seen = self.compare_and_swap(word_, unlocked, waited ? contended : mark);
      if (seen == unlocked) {
        note_software_lock(self, waited);
        return true;
      }
      if (is_id(seen)) {
        const Outcome outcome = lock_in_hardware(self, seen, deadline);
        if (outcome != Outcome::Moved) return outcome == Outcome::Owner;
        seen = unlocked;
      } else if (!waited && self.now() >= deadline) {
        return false;  // One that was woken must mark the word first, for the other sleepers.
      } else if (seen == contended || self.compare_and_swap(word_, locked, contended) == locked) {
        const auto result = library_.futex.wait(self, word_, contended, {.deadline = deadline});
        if (result == Futex::Result::TimedOut) return false;
        waited = true;
      }
    }
  }

  void note_software_lock(Thread& self, bool waited) {
    self.write_beside(word_);  // The owner's id, as in the futex's mutex.
    owned_in_hardware_ = false;
    // An allocation that is still recorded was reclaimed by the unit: the thread that found its id
    // stale has reset the word.
    if (allocation_.in_hardware()) library_.placement.forget(std::exchange(allocation_, {}));
    update_score(waited);
  }

  Outcome lock_in_hardware(Thread& self, Word word, Cycles deadline) {
    const sync_unit::ObjectId id{word};
    const Cycles begin = self.now();
    const sync_unit::Message reply = library_.lock(self, id, standby_tail_, deadline);
    if (reply.type == sync_unit::MessageType::StaleId) {
      self.compare_and_swap(word_, word, unlocked);
      return Outcome::Moved;
    }
    if (reply.type != sync_unit::MessageType::Granted)
      return self.load(word_) == word ? Outcome::GaveUp : Outcome::Moved;
    // A lock counts against the unit if the futex would have been faster, either at passing the
    // mutex on or at taking it when it is free.
    const Costs& futex = library_.futex_costs;
    const bool slow =
        reply.value == sync_unit::after_queueing
            ? self.now() - library_.driver.reply_arrival(self) >
                  futex.library_call_cycles + futex.system_call_cycles + futex.wakeup_cycles
            : self.now() - begin > futex.library_call_cycles;
    if (self.load(word_) != word) {
      library_.unlock(self, id);
      self.note_grant_returned();
      return Outcome::Moved;
    }
    owned_in_hardware_ = true;
    update_score(slow);
    return Outcome::Owner;
  }

  void unlock_in_hardware(Thread& self) {
    const Allocation allocation = allocation_;
    if (move_score_ < move_threshold_) return library_.unlock(self, allocation.id);
    ++library_.stats.moves_to_software;
    allocation_ = {};
    raise_threshold();
    self.store(word_, unlocked);
    library_.placement.release(self, allocation);
    library_.unlock(self, allocation.id);
  }

  bool move_to_hardware(Thread& self) {
    const Allocation allocation = library_.placement.try_to_allocate(
        self, name_, {.type = sync_unit::MessageType::AllocateReclaimableMutex});
    if (!allocation.in_hardware()) {
      raise_threshold();
      return false;
    }
    ++library_.stats.moves_to_hardware;
    allocation_ = allocation;
    move_score_ = 0;
    self.store(word_, index(allocation.id));
    // Wake all sleepers even if the word was not marked contended. A sleeper may depend on a woken
    // thread to mark it again, and that thread will now go to the unit instead.
    library_.futex.wake(self, word_, Futex::everyone);
    return true;
  }

  void update_score(bool favours_moving) {
    if (favours_moving) {
      ++move_score_;
    } else if (move_score_ > 0) {
      --move_score_;
    }
  }

  // Each move that failed or did not last makes the next one rarer, so that a mutex cannot go back
  // and forth for ever.
  void raise_threshold() {
    move_score_ = 0;
    move_threshold_ *= 8;
  }

  SubutaiLibrary& library_;
  const std::string& name_;
  Address word_;
  Address standby_tail_;

  // Only the owner touches these, so they stand for further words of the mutex's line.
  Allocation allocation_;
  bool owned_in_hardware_ = false;
  std::uint64_t move_score_ = 0;  // Locks that would have been faster in the other place, net.
  std::uint64_t move_threshold_;
};

}  // namespace

std::unique_ptr<Mutex> make_adaptive_mutex(SubutaiLibrary& library, const ObjectSpec& spec) {
  return std::make_unique<AdaptiveMutex>(library, spec);
}

}  // namespace subutai::guest
