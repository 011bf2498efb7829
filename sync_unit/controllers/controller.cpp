#include "sync_unit/controllers/controller.hpp"

#include <utility>

namespace subutai::sync_unit {

// Walk the queue. If the caller is in it, reply and remove it. If it is not, the request that it
// wants to cancel has been answered or is about to be, so there is no reply.
void Controller::cancel(const Request& request) {
  const Ends waiters = queues_.ends(request.object);
  for (Pointer entry = waiters.head, previous = nil; entry != nil;
       previous = std::exchange(entry, queues_.successor(entry))) {
    if (queues_.waiter_at(entry) != request.caller) continue;
    datapath_.reply(MessageType::Cancelled, request.caller);
    queues_.remove(request.object, waiters, entry);
    datapath_.return_entries(1);
    return waiter_left(request.object, entry, previous);
  }
}

void Controller::dismiss_waiters(Pointer object) {
  const bool entries_are_reserved = entries_.status(object).reserved_entries > 0;
  for (Ends waiters = queues_.ends(object); !waiters.empty();
       waiters = queues_.dequeue(object, waiters)) {
    datapath_.reply(MessageType::StaleId, queues_.first_waiter(waiters));
    if (!entries_are_reserved) datapath_.return_entries(1);
  }
}

}  // namespace subutai::sync_unit
