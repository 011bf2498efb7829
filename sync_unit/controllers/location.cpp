#include "sync_unit/controllers/location.hpp"

namespace subutai::sync_unit {
namespace {

// A handle's queue entry holds its flags and, above them, the thread that waits on it.
constexpr Word fixed_flags = handle_starts_slot | handle_is_iterative;
constexpr Word offered = 4;  // The handle's turn came before its thread asked for it.
constexpr unsigned waiter_shift = 3;

}  // namespace

void LocationController::allocate(const Request& request) { entries_.allocate(request, *this, 0); }

// Enqueue the handle's flags, and reply with the address of its entry.
void LocationController::insert_handle(const Request& request) {
  const Pointer handle = queues_.enqueue(request.object, Requester{request.value}).tail;
  datapath_.reply(MessageType::Granted, request.caller, {}, handle);
}

void LocationController::start(const Request& request) { offer_next_slot(request.object); }

// Read the handle. If its turn has come, reply; otherwise write the caller into it.
void LocationController::acquire_handle(const Request& request) {
  Scratchpad& scratchpad = datapath_.scratchpad;
  const Pointer handle = requester_word(request.value);
  const Word word = scratchpad.read(handle);
  if ((word & offered) == 0)
    return scratchpad.write(handle, word | index(request.caller) << waiter_shift);
  datapath_.reply(MessageType::Granted, request.caller);
  scratchpad.write(handle, word & fixed_flags);
}

// Count the release. The last one of a slot starts the next slot.
void LocationController::release_handle(const Request& request) {
  const Word unreleased = datapath_.read_data(request.object) - 1;
  if (unreleased == 0) return offer_next_slot(request.object);
  datapath_.write_data(request.object, unreleased);
}

// An iterative handle goes back to the tail when it is offered, not when it releases. Releases come
// in any order, and would mix up the handles of a slot.
void LocationController::offer_next_slot(Pointer location) {
  Scratchpad& scratchpad = datapath_.scratchpad;
  Word members = 0;
  for (Ends queue = queues_.ends(location); !queue.empty(); ++members) {
    const Pointer handle = queue.head;
    const Word word = scratchpad.read(requester_word(handle));
    if (members > 0 && (word & handle_starts_slot) != 0) break;
    const Requester waiter{word >> waiter_shift};
    if (waiter != nobody) datapath_.reply(MessageType::Granted, waiter);
    scratchpad.write(requester_word(handle),
                     (word & fixed_flags) | (waiter == nobody ? offered : 0));
    queue = queues_.unlink_head(location, queue);
    if ((word & handle_is_iterative) != 0) queue = queues_.append(location, queue, handle);
  }
  datapath_.write_data(location, members);
}

}  // namespace subutai::sync_unit
