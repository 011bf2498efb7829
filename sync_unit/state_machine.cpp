#include "sync_unit/state_machine.hpp"

#include <utility>

#include "sim/errors.hpp"

namespace subutai::sync_unit {

using enum MessageType;

StateMachine::StateMachine(TileId tile, const UnitParams& params, const Layout& layout)
    : tile_(tile),
      params_(params),
      layout_(layout),
      scratchpad_(layout.scratchpad_bytes()),
      queues_(scratchpad_, layout),
      status_(params.control_entries),
      unreserved_free_entries_(params.queue_entries) {
  for (Pointer object = 0; object < layout.control_bytes(); object += control_entry_bytes) {
    scratchpad_.write(object, layout.free_bit() | index(id_of(object)));
  }
  scratchpad_.reset_count();
}

Service StateMachine::serve(const Message& request) {
  first_access_ = scratchpad_.accesses();
  idle_accesses_ = 0;
  steps_ = 0;
  replies_.clear();
  released_cores_.clear();
  dispatch(request);
  return {accesses(), steps_, elapsed() + exit_cycles, replies_, released_cores_, idle_accesses_};
}

void StateMachine::dispatch(const Message& request) {
  switch (request.type) {
    case AllocateMutex:
    case AllocateReclaimableMutex:
    case AllocateNeocondition:
      return allocate(request, 0, 0);
    case AllocateBarrier:
      return allocate(request, layout_.halves(0, request.value), request.value - 1);
    case AllocateMulticastBarrier:
      return allocate(request, layout_.halves(0, request.value), 0);
    case AllocateCondition:
      if (is_outsider(request.requester) && !names_outsiders_mutex(request.id))
        return reply(StaleId, request.requester);
      return allocate(request, request.value, 0);
    case AllocateLocation:
      return allocate(request, 0, request.value);
    case Fence:
      return reply(Fenced, request.requester);
    case CoreState:
      ++steps_;  // Sets the core's flip-flop.
      busy_cores_[index(core_of(request.requester))] = request.value != 0;
      return;
    default:
      break;
  }
  // A Free can overtake a request whose caller did not wait for it.
  if (!is_live(request.id) || !fits_its_object(request)) {
    if (has_reply(request.type)) reply(StaleId, request.requester);
    return;
  }
  const Pointer object = layout_.address_of(request.id);
  status(object).recently_used = true;
  dispatch_to(object, request);
  if (status(object).free_pending) free(object);
}

void StateMachine::dispatch_to(Pointer object, const Message& request) {
  const Requester caller = request.requester;
  switch (request.type) {
    case Free:
      status(object).free_pending = true;
      if (status(object).allocated_by == AllocateReclaimableMutex) turn_waiters_away(object);
      return;
    case Lock:
      return request.value == may_stand_by ? lock_or_stand_by(object, caller)
                                           : lock(object, caller);
    case Unlock:
      unlock(object);
      return admit_standby(object);
    case BarrierWait:
      return barrier_wait(object, caller);
    case ConditionWait:
      condition_wait(object, request.value, caller);
      return admit_standby(request.value);
    case Signal:
      return signal(object, request.value);
    case Broadcast:
      return broadcast(object, request.value);
    case NeoSequence:
      return neo_sequence(object, caller);
    case NeoWait:
      return neo_wait(object, request.value, caller);
    case NeoSignal:
      return neo_signal(object);
    case NeoBroadcast:
      return neo_broadcast(object);
    case InsertHandle:
      return insert_handle(object, request.value, caller);
    case StartLocation:
      return offer_next_slot(object);
    case AcquireHandle:
      return acquire_handle(request.value, caller);
    case ReleaseHandle:
      return release_handle(object);
    default:
      throw Failure("the sync unit of tile {} was sent a reply", index(tile_));
  }
}

// A barrier reserves its entries, or two half-full barriers could block each other for good.
void StateMachine::allocate(const Message& request, Word data, std::uint32_t entries_to_reserve) {
  if (entries_to_reserve > unreserved_free_entries_) return reply(NoQueueEntry, request.requester);
  std::optional<Pointer> object = find_free_entry();
  if (!object && reclaim_idle_entry()) object = find_free_entry();
  if (!object) return reply(NoControlEntry, request.requester);

  scratchpad_.write(*object, index(id_of(*object)));
  reply(Granted, request.requester, id_of(*object));
  queues_.set_ends(*object, {});
  scratchpad_.write(data_word(*object), data);
  status(*object).allocated_by = request.type;
  status(*object).of_outsider = is_outsider(request.requester);
  if (request.type == AllocateCondition) status(*object).mutex = id_of(request.value);
  status(*object).reserved_entries = entries_to_reserve;
  unreserved_free_entries_ -= entries_to_reserve;
  control_entries_held_.raise();
}

std::optional<Pointer> StateMachine::find_free_entry() {
  for (Pointer object = 0; object < layout_.control_bytes(); object += control_entry_bytes) {
    // Software may keep a reclaimed id for ever, so that entry's generations must never come round.
    const bool worn_out =
        status(object).ever_reclaimed && status(object).frees >= layout_.generations();
    if ((scratchpad_.read(object) & layout_.free_bit()) != 0 && !worn_out) return object;
  }
  return std::nullopt;
}

// Second chance: an entry is idle if nobody has used it since the last allocation that found no
// room.
bool StateMachine::reclaim_idle_entry() {
  for (Pointer object = 0; object < layout_.control_bytes(); object += control_entry_bytes) {
    Status& flags = status(object);
    if (flags.allocated_by != AllocateReclaimableMutex) continue;
    ++steps_;  // Tests and clears the entry's flip-flops.
    if (std::exchange(flags.recently_used, false) || flags.owned) continue;
    flags.ever_reclaimed = true;
    ++extension_stats_.entries_reclaimed;
    free(object);
    return true;
  }
  return false;
}

// Does nothing while the object is in use; dispatch() tries again after each request to it.
void StateMachine::free(Pointer object) {
  Status& flags = status(object);
  if (!queues_.ends(object).empty() || flags.owned) return;
  ensure(scratchpad_.read(object) == index(id_of(object)), "a control entry lost its id");
  unreserved_free_entries_ += flags.reserved_entries;
  flags = {.frees = flags.frees + 1, .ever_reclaimed = flags.ever_reclaimed};
  scratchpad_.write(object, layout_.free_bit() | index(id_of(object)));
  control_entries_held_.lower();
}

bool StateMachine::claim_unreserved_entry(Requester caller) {
  if (unreserved_free_entries_ == 0) {
    reply(NoQueueEntry, caller);
    return false;
  }
  --unreserved_free_entries_;
  return true;
}

void StateMachine::reply(MessageType type, Requester to, ObjectId id, std::uint32_t value) {
  ++steps_;  // Hands the packet to the network interface.
  replies_.push_back({{type, core_of(to), id, to, value}, elapsed()});
}

// Work that has taken longer already keeps its own time.
void StateMachine::idle_until(std::uint64_t accesses_so_far) {
  if (accesses() < accesses_so_far) idle_accesses_ += accesses_so_far - accesses();
}

bool StateMachine::is_live(ObjectId id) {
  const Pointer object = layout_.address_of(id);
  return object < layout_.control_bytes() && object % control_entry_bytes == 0 &&
         status(object).allocated_by && id == id_of(object);
}

// The guest's driver makes no such mistakes, but a model from outside may.
bool StateMachine::fits_its_object(const Message& request) {
  if (!is_outsider(request.requester)) return true;
  const Status& flags = status(layout_.address_of(request.id));
  if (!flags.of_outsider) return false;
  const MessageType kind = *flags.allocated_by;
  switch (request.type) {
    case Lock:
    case Unlock:
      return kind == AllocateMutex;
    case BarrierWait:
      return kind == AllocateBarrier;
    case ConditionWait:
    case Signal:
    case Broadcast:
      return kind == AllocateCondition && is_live(flags.mutex) &&
             layout_.address_of(flags.mutex) == request.value;
    case NeoSequence:
    case NeoWait:
    case NeoSignal:
    case NeoBroadcast:
      return kind == AllocateNeocondition;
    default:
      return true;
  }
}

bool StateMachine::names_outsiders_mutex(ObjectId id) {
  return is_live(id) && status(layout_.address_of(id)).of_outsider &&
         status(layout_.address_of(id)).allocated_by == AllocateMutex;
}

}  // namespace subutai::sync_unit
