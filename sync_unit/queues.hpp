#pragma once

#include "sim/gauge.hpp"
#include "sync_unit/scratchpad.hpp"

namespace subutai::sync_unit {

/// The two ends of a doubly linked queue.
struct Ends {
  Pointer head = nil;
  Pointer tail = nil;

  bool empty() const { return head == nil; }
};

/// The waiting queues of all control entries and the free list, as words in the scratchpad.
/// A queue is named by the address of its control entry.
class Queues {
 public:
  /// Puts every queue entry on the free list.
  Queues(Scratchpad& scratchpad, const Layout& layout);

  Ends ends(Pointer object);
  void set_ends(Pointer object, Ends ends);
  Requester waiter_at(Pointer entry);
  Requester first_waiter(Ends ends) { return waiter_at(ends.head); }
  Pointer successor(Pointer entry);

  /// The caller has made sure that an entry is free. Returns the new ends.
  Ends enqueue(Pointer object, Requester waiter);
  /// Frees the head of a queue whose ends the caller has read; returns the new ends.
  Ends dequeue(Pointer object, Ends ends);
  /// The same for any entry of the queue.
  Ends remove(Pointer object, Ends ends, Pointer entry);
  /// The halves of a dequeue and an enqueue, for an entry that stays in use.
  Ends unlink_head(Pointer object, Ends ends);
  Ends append(Pointer object, Ends ends, Pointer entry);
  /// Moves all of `source`, whose ends the caller has read, behind the waiters of `target`.
  void splice(Pointer source, Ends moved, Pointer target);

  Ends free_list() const { return free_; }
  const Gauge& entries_held() const { return entries_held_; }

 private:
  Pointer take_free_entry();
  void give_back(Pointer entry);
  void set_previous(Pointer entry, Pointer previous);
  void set_next(Pointer entry, Pointer next);

  Scratchpad& scratchpad_;
  Layout layout_;
  Ends free_;  // A register.
  Gauge entries_held_;
};

}  // namespace subutai::sync_unit
