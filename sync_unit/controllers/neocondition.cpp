#include "sync_unit/controllers/neocondition.hpp"

namespace subutai::sync_unit {
namespace {

// The accesses for each woken waiter in the thesis's Table 5.2. Where the work takes fewer, the
// unit idles for the rest.
constexpr std::uint64_t accesses_per_signalled_waiter = 8;
constexpr std::uint64_t accesses_per_broadcast_waiter = 10;

}  // namespace

void NeoconditionController::allocate(const Request& request) {
  if (const auto neocondition = entries_.allocate(request, *this, 0)) waiters_[*neocondition] = {};
}

void NeoconditionController::sequence(const Request& request) {
  datapath_.reply(MessageType::Granted, request.caller,
                  ObjectId{datapath_.read_data(request.object)});
}

// Read the number. If it has moved on, reply; otherwise enqueue.
void NeoconditionController::wait(const Request& request) {
  if (datapath_.read_data(request.object) != request.value) {
    datapath_.step();  // Compares the numbers. Table 5.2 counts that on this branch only.
    datapath_.reply(MessageType::Granted, request.caller);
  } else if (datapath_.claim_entries(1)) {
    waiters_[request.object] = queues_.enqueue(request.object, request.caller);
  } else {
    datapath_.reply(MessageType::NoQueueEntry, request.caller);
  }
}

// Advance the number, and wake the first waiter if there is one.
void NeoconditionController::signal(const Request& request) {
  advance_sequence(request.object);
  if (waiters_[request.object].empty()) {
    datapath_.step();  // Finds the queue empty. With a waiter, Table 5.2's one step is the reply.
  } else {
    wake_first_waiter(request.object, accesses_per_signalled_waiter);
  }
}

// Advance the number, and wake every waiter in order.
void NeoconditionController::broadcast(const Request& request) {
  advance_sequence(request.object);
  datapath_.step();  // Checks the queue for waiters, as in Table 5.2.
  while (!waiters_[request.object].empty())
    wake_first_waiter(request.object, accesses_per_broadcast_waiter);
}

void NeoconditionController::advance_sequence(Pointer neocondition) {
  datapath_.write_data(neocondition,
                       static_cast<std::uint32_t>(datapath_.read_data(neocondition) + 1));
}

void NeoconditionController::wake_first_waiter(Pointer neocondition, std::uint64_t paced_accesses) {
  const std::uint64_t paced = datapath_.accesses() + paced_accesses;
  Ends& waiters = waiters_[neocondition];
  const Requester waiter = queues_.first_waiter(waiters);
  waiters = queues_.dequeue(neocondition, waiters);
  datapath_.return_entries(1);
  datapath_.idle_until(paced);
  datapath_.reply(MessageType::Granted, waiter);
}

}  // namespace subutai::sync_unit
