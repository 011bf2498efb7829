// A neocondition is a sequence number and a queue. The thesis's times leave no access for reading
// the queue's ends, so a register holds a copy; where the work takes less than its table, we idle.

#include "sync_unit/state_machine.hpp"

namespace subutai::sync_unit {

using enum MessageType;

void StateMachine::neo_sequence(Pointer neocondition, Requester caller) {
  reply(Granted, caller, ObjectId{scratchpad_.read(data_word(neocondition))});
}

void StateMachine::neo_wait(Pointer neocondition, std::uint32_t seen, Requester caller) {
  if (scratchpad_.read(data_word(neocondition)) != seen) {
    ++steps_;  // Compares the numbers. The thesis's Table 5.2 counts that on this branch only.
    reply(Granted, caller);
  } else if (claim_unreserved_entry(caller)) {
    status(neocondition).neocondition_queue = queues_.enqueue(neocondition, caller);
  }
}

void StateMachine::neo_signal(Pointer neocondition) {
  advance_sequence(neocondition);
  if (status(neocondition).neocondition_queue.empty()) {
    ++steps_;  // Finds the queue empty. With a waiter, Table 5.2's one step is the reply.
  } else {
    wake_first_sleeper(neocondition, 8);
  }
}

void StateMachine::neo_broadcast(Pointer neocondition) {
  advance_sequence(neocondition);
  ++steps_;  // Checks the queue for waiters, as in Table 5.2.
  while (!status(neocondition).neocondition_queue.empty()) wake_first_sleeper(neocondition, 10);
}

void StateMachine::advance_sequence(Pointer neocondition) {
  const Pointer sequence = data_word(neocondition);
  scratchpad_.write(sequence, static_cast<std::uint32_t>(scratchpad_.read(sequence) + 1));
}

void StateMachine::wake_first_sleeper(Pointer neocondition, std::uint64_t accesses_in_table) {
  const std::uint64_t paced = accesses() + accesses_in_table;
  Ends& sleepers = status(neocondition).neocondition_queue;
  const Requester sleeper = queues_.first_waiter(sleepers);
  sleepers = queues_.dequeue(neocondition, sleepers);
  ++unreserved_free_entries_;
  idle_until(paced);
  reply(Granted, sleeper);
}

}  // namespace subutai::sync_unit
