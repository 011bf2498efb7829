#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/random.hpp"
#include "traces/recorder/log_format.hpp"

namespace subutai::test {

/// The recorder's log of threads that make any call that can succeed at that moment: on mutexes,
/// conditions, semaphores, reader-writer locks and a barrier, nested in any order.
class RandomHistory {
 public:
  explicit RandomHistory(std::uint64_t seed) : random_(seed), most_threads_(2 + random_.below(9)) {
    // Few kinds of call make a pool or a pipeline; all of them make a tangle.
    for (const Call call :
         {&RandomHistory::use_mutex, &RandomHistory::use_rwlock, &RandomHistory::use_semaphore,
          &RandomHistory::use_condition, &RandomHistory::use_condition, &RandomHistory::use_barrier,
          &RandomHistory::end_or_join}) {
      if (random_.chance(0.6)) calls_.push_back(call);
    }
    log(Tag::Adopt, handle_of(0));
    for (std::size_t object = 0; object < objects; ++object) {
      permits_[object] = random_.below(3);
      log(Tag::SemInit, semaphores + object, permits_[object]);
    }
    for (int turn = 0; turn < 600; ++turn) {
      thread_ = static_cast<std::uint32_t>(random_.below(threads_.size()));
      if (self().woken_by) retake_mutex();
      if (self().blocked) continue;
      (this->*calls_[random_.below(calls_.size())])(random_.below(objects));
    }
  }

  const std::vector<recorder::Entry>& log() const { return log_; }

 private:
  using Tag = recorder::Tag;
  using Call = void (RandomHistory::*)(std::size_t);
  static constexpr std::size_t objects = 2;
  // Addresses. Condition N goes with mutex N.
  static constexpr std::uint64_t mutexes = 0x100, rwlocks = 0x200, semaphores = 0x300,
                                 conditions = 0x400, barrier = 0x500;

  struct Thread {
    bool blocked = false;
    bool joinable = false;
    std::optional<std::size_t> waits_on{};
    std::optional<std::size_t> woken_by{};
  };

  static std::uint64_t handle_of(std::size_t thread) { return 0x1000 + thread; }
  Thread& self() { return threads_[thread_]; }

  void log(Tag tag, std::uint64_t object, std::uint64_t value = 0) {
    const std::uint64_t compute =
        tag == Tag::Woken ? 0 : random_.below(random_.chance(0.1) ? 20'000 : 200);
    log_.push_back({tag, thread_, compute, object, value});
  }
  void log_at_once(Tag tag, std::uint64_t object) { log_.push_back({tag, thread_, 0, object, 0}); }

  /// Someone must stay awake to wake the others.
  bool may_block() const { return std::ranges::count(threads_, false, &Thread::blocked) > 1; }

  void create_or_release(std::size_t object) {
    if (threads_.size() < most_threads_) {
      log(Tag::Create, handle_of(threads_.size()), threads_.size());
      threads_.emplace_back();
    }
    if (owners_[object] == thread_) use_mutex(object);
    if (std::ranges::count(inside_[object], thread_) > 0) use_rwlock(object);
  }

  void use_mutex(std::size_t object) {
    if (owners_[object] == thread_) {
      owners_[object].reset();
      log(Tag::Unlock, mutexes + object);
    } else if (!owners_[object]) {
      owners_[object] = thread_;
      log(Tag::Lock, mutexes + object);
    }
  }

  void use_rwlock(std::size_t object) {
    std::vector<std::uint32_t>& inside = inside_[object];
    if (std::erase(inside, thread_) > 0) return log(Tag::RwUnlock, rwlocks + object);
    if (!inside.empty() && written_[object]) return;
    written_[object] = inside.empty() && random_.chance(0.4);
    inside.push_back(thread_);
    log(written_[object] ? Tag::WriteLock : Tag::ReadLock, rwlocks + object);
  }

  void use_semaphore(std::size_t object) {
    if (permits_[object] > 0 && random_.chance(0.7)) {
      --permits_[object];
      log(Tag::SemWait, semaphores + object);
      if (random_.chance(0.7)) return;
    }
    ++permits_[object];
    log(Tag::SemPost, semaphores + object);
  }

  void use_condition(std::size_t object) {
    if (random_.chance(0.4) || !may_block()) return notify(object, random_.chance(0.2));
    if (!owners_[object]) use_mutex(object);
    if (owners_[object] != thread_) return;
    use_mutex(object);
    self().blocked = true;
    self().waits_on = object;
  }

  void notify(std::size_t object, bool everyone) {
    std::uint64_t woken = 0;
    for (std::size_t offset = 0, first = random_.below(threads_.size()); offset < threads_.size();
         ++offset) {
      Thread& waiter = threads_[(first + offset) % threads_.size()];
      if (waiter.waits_on != object || waiter.woken_by || (woken > 0 && !everyone)) continue;
      waiter.woken_by = log_.size();
      ++woken;
    }
    log(everyone ? Tag::Broadcast : Tag::Signal, conditions + object, woken);
  }

  void retake_mutex() {
    const std::size_t object = self().waits_on.value();
    if (owners_[object]) return;
    log(Tag::Woken, mutexes + object, self().woken_by.value());
    log_at_once(Tag::Lock, mutexes + object);
    owners_[object] = thread_;
    self() = {};
    if (random_.chance(0.7)) use_mutex(object);
  }

  void use_barrier(std::size_t /*object*/) {
    constexpr std::size_t count = 2;
    if (random_.chance(0.7) || (arrived_.size() + 1 < count && !may_block())) return;
    log(Tag::BarrierArrive, barrier, count);
    self().blocked = true;
    arrived_.push_back(thread_);
    if (arrived_.size() < count) return;
    for (const std::uint32_t member : arrived_) threads_[member].blocked = false;
    arrived_.clear();
  }

  void end_or_join(std::size_t /*object*/) {
    if (const auto ended = std::ranges::find(threads_, true, &Thread::joinable);
        ended != threads_.end()) {
      ended->joinable = false;
      return log(Tag::Join, handle_of(ended - threads_.begin()));
    }
    if (thread_ == 0 || random_.chance(0.85) || !may_block()) return;
    ++most_threads_;
    for (std::size_t object = 0; object < objects; ++object) create_or_release(object);
    log(Tag::End, 0);
    self() = {.blocked = true, .joinable = true};
  }

  Random random_;
  std::size_t most_threads_;
  std::vector<Call> calls_{&RandomHistory::create_or_release};
  std::vector<recorder::Entry> log_;
  std::vector<Thread> threads_{1};
  std::uint32_t thread_ = 0;
  std::array<std::optional<std::uint32_t>, objects> owners_;
  std::array<std::vector<std::uint32_t>, objects> inside_;
  std::array<bool, objects> written_{};
  std::array<std::uint64_t, objects> permits_{};
  std::vector<std::uint32_t> arrived_;
};

}  // namespace subutai::test
