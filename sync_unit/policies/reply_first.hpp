#pragma once

#include "sync_unit/policies/release.hpp"

namespace subutai::sync_unit {

/// Releases a barrier in two passes: it answers every thread, and only then frees their entries.
class ReplyFirst final : public ReleasePolicy {
 public:
  using ReleasePolicy::ReleasePolicy;

  void release(const Arrival& last) override {
    datapath_.reply(MessageType::Granted, last.caller);
    Ends waiters = queues_.ends(last.barrier);
    for (Pointer entry = waiters.head; entry != nil; entry = queues_.successor(entry))
      datapath_.reply(MessageType::Granted, queues_.waiter_at(entry));
    while (!waiters.empty()) waiters = queues_.dequeue(last.barrier, waiters);
    write_arrivals(last, 0);
  }
};

}  // namespace subutai::sync_unit
