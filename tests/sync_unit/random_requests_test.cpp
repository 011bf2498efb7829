#include <gmock/gmock.h>

#include <deque>
#include <map>

#include "sim/random.hpp"
#include "sync_unit/state_machine.hpp"

namespace subutai::sync_unit {
namespace {

using enum MessageType;
using Replies = std::vector<std::pair<MessageType, Requester>>;

struct PlainObject {
  MessageType made_by{};
  std::uint32_t count = 0;  // Of a barrier.
  ObjectId mutex{};         // Of a condition.
  Requester owner{};
  std::deque<Requester> waiters{};
  bool doomed = false;
};

/// Sends random legal requests, and works out their effect with standard containers.
class RandomRequests {
 public:
  RandomRequests(const UnitParams& params, std::uint64_t seed)
      : params_(params),
        layout_(params, 1024),
        machine_(TileId{1000}, params, layout_),
        random_(seed) {}

  void step() {
    caller_ = requester(ThreadId{threads_++}, static_cast<TileId>(random_.below(1024)));
    expected_.clear();
    if (objects_.empty() || random_.chance(0.1)) return allocate();
    auto& [id, object] =
        *std::next(objects_.begin(), static_cast<long>(random_.below(objects_.size())));
    if (random_.chance(0.03) && !has_condition(id)) {
      object.doomed = true;
      send(Free, id);
    } else if (object.made_by == AllocateMutex) {
      use_mutex(id, object);
    } else if (object.made_by == AllocateBarrier) {
      use_barrier(id, object);
    } else {
      use_condition(id, object);
    }
    if (object.doomed && object.waiters.empty() && object.owner == Requester{}) {
      const ObjectId stale = id;
      objects_.erase(stale);
      expected_ = {{StaleId, caller_}};
      send(Lock, stale);
    }
  }

  void check_scratchpad() const {
    std::size_t waiting = 0;
    for (const auto& [id, object] : objects_) {
      const Pointer address = layout_.address_of(id);
      const Word ends = peek(queue_word(address));
      std::deque<Requester> found;
      for (const Pointer entry : walk({layout_.high_half(ends), layout_.low_half(ends)}, 0)) {
        found.push_back(Requester{peek(requester_word(entry))});
      }
      ASSERT_EQ(found, object.waiters);
      ASSERT_EQ(peek(address), index(id));
      if (object.made_by == AllocateMutex) {
        ASSERT_EQ(peek(data_word(address)), index(object.owner));
      }
      waiting += found.size();
    }
    ASSERT_EQ(walk(machine_.queues().free_list(), layout_.free_bit()).size(),
              params_.queue_entries - waiting);
    ASSERT_EQ(machine_.control_entries_held().level(), objects_.size());
  }

  std::map<MessageType, int> replies_seen;

 private:
  Word peek(Pointer address) const { return machine_.scratchpad().peek(address); }

  std::vector<Pointer> walk(Ends ends, Word free_bit) const {
    std::vector<Pointer> entries;
    Pointer previous = nil;
    for (Pointer entry = ends.head; entry != nil && entries.size() <= params_.queue_entries;) {
      const Pointer next = layout_.low_half(peek(entry));
      EXPECT_EQ(peek(entry), free_bit | layout_.halves(previous, next));
      entries.push_back(entry);
      previous = std::exchange(entry, next);
    }
    EXPECT_EQ(previous, ends.tail);
    return entries;
  }

  std::uint32_t spare_entries() const {
    std::size_t spare = params_.queue_entries;
    for (const auto& [id, object] : objects_) {
      spare -= object.made_by == AllocateBarrier ? object.count - 1 : object.waiters.size();
    }
    return static_cast<std::uint32_t>(spare);
  }

  bool has_condition(ObjectId mutex) const {
    return std::ranges::any_of(objects_,
                               [&](const auto& entry) { return entry.second.mutex == mutex; });
  }

  ObjectId send(MessageType type, ObjectId id, std::uint32_t value = 0) {
    const Message request{type, TileId{1000}, id, caller_, value};
    const Service service = machine_.serve(Message::decode(request.encode()));
    Replies replies;
    for (const auto& [message, after] : service.replies) {
      replies.emplace_back(message.type, message.requester);
      ++replies_seen[message.type];
    }
    EXPECT_EQ(replies, expected_);
    return replies.empty() ? ObjectId{} : service.replies.front().message.id;
  }

  void allocate() {
    PlainObject object{AllocateMutex};
    if (random_.chance(0.3)) {
      object = {AllocateBarrier, 1 + static_cast<std::uint32_t>(random_.below(6))};
    }
    for (const auto& [id, other] : objects_) {
      if (other.made_by == AllocateMutex && !other.doomed && random_.chance(0.5)) {
        object = {AllocateCondition, 0, id};
      }
    }
    MessageType outcome = objects_.size() < params_.control_entries ? Granted : NoControlEntry;
    if (object.count > spare_entries() + 1) outcome = NoQueueEntry;
    expected_ = {{outcome, caller_}};
    const ObjectId id = send(object.made_by, {}, object.count + layout_.address_of(object.mutex));
    if (outcome != Granted) return;
    EXPECT_EQ(layout_.tile_of(id), TileId{1000});
    objects_[id] = object;
  }

  bool try_to_queue(PlainObject& object) {
    const bool fits = spare_entries() > 0;
    if (fits) {
      object.waiters.push_back(caller_);
    } else {
      expected_.emplace_back(NoQueueEntry, caller_);
    }
    return fits;
  }

  void pass_on(PlainObject& mutex) {
    mutex.owner = {};
    if (mutex.waiters.empty()) return;
    mutex.owner = mutex.waiters.front();
    mutex.waiters.pop_front();
    expected_.emplace_back(Granted, mutex.owner);
  }

  void try_to_lock(ObjectId id, PlainObject& mutex) {
    if (mutex.owner == Requester{}) mutex.owner = caller_;
    expected_.emplace_back(mutex.owner == caller_ ? Granted : Busy, caller_);
    send(TryLock, id);
  }

  void use_mutex(ObjectId id, PlainObject& mutex) {
    if (random_.chance(0.1)) return try_to_lock(id, mutex);
    if (mutex.owner == Requester{}) {
      mutex.waiters.push_back(caller_);
      pass_on(mutex);
    } else if (random_.chance(0.55)) {
      pass_on(mutex);
      send(Unlock, id);
      return;
    } else {
      try_to_queue(mutex);
    }
    send(Lock, id);
  }

  void use_barrier(ObjectId id, PlainObject& barrier) {
    if (barrier.waiters.size() + 1 < barrier.count) {
      barrier.waiters.push_back(caller_);
    } else {
      expected_.emplace_back(Granted, caller_);
      for (const Requester waiter : barrier.waiters) expected_.emplace_back(Granted, waiter);
      barrier.waiters.clear();
    }
    send(BarrierWait, id);
  }

  void use_condition(ObjectId id, PlainObject& condition) {
    PlainObject& mutex = objects_.at(condition.mutex);
    MessageType type = random_.chance(0.5) ? Signal : Broadcast;
    if (mutex.owner != Requester{} && random_.chance(0.7)) {
      type = ConditionWait;
      if (try_to_queue(condition)) pass_on(mutex);
    } else {
      for (bool more = true; more && !condition.waiters.empty(); more = type == Broadcast) {
        mutex.waiters.push_back(condition.waiters.front());
        condition.waiters.pop_front();
      }
      if (mutex.owner == Requester{}) pass_on(mutex);
    }
    send(type, id, layout_.address_of(condition.mutex));
  }

  UnitParams params_;
  Layout layout_;
  StateMachine machine_;
  Random random_;
  std::map<ObjectId, PlainObject> objects_;
  std::uint32_t threads_ = 0;
  Requester caller_{};
  Replies expected_;
};

TEST(StateMachine, AgreesWithAPlainModelAfterEveryRandomRequest) {
  std::map<MessageType, int> replies_seen;
  // The last scratchpad is too large for 32-bit words.
  for (const UnitParams& params : {UnitParams{2, 1}, {3, 5}, {4, 122}, {8, 12}, {6, 4200}}) {
    RandomRequests requests(params, params.queue_entries);
    for (int step = 0; step < (params.queue_entries < 1000 ? 20'000 : 2'000); ++step) {
      requests.step();
      requests.check_scratchpad();
      ASSERT_FALSE(HasFailure()) << "step " << step << " with " << params.queue_entries
                                 << " entries";
    }
    for (const auto& [type, count] : requests.replies_seen) replies_seen[type] += count;
  }
  for (const MessageType type : {Granted, NoControlEntry, NoQueueEntry, StaleId, Busy}) {
    EXPECT_GT(replies_seen[type], 100);
  }
}

}  // namespace
}  // namespace subutai::sync_unit
