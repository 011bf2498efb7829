#pragma once

#include "sync_unit/policies/release.hpp"

namespace subutai::sync_unit {

/// The thesis's release: answer the last thread, then dequeue and answer each waiter in turn.
///
/// The thesis's table gives 11 accesses and 3 steps for a waiter, which is more than the work
/// takes. The unit does the work and idles for the rest.
class PacedRelease final : public ReleasePolicy {
 public:
  using ReleasePolicy::ReleasePolicy;

  void release(const Arrival& last) override {
    datapath_.reply(MessageType::Granted, last.caller);
    for (std::uint32_t waiting = last.count - 1; waiting > 0; --waiting) {
      const std::uint64_t paced = datapath_.accesses() + accesses_per_waiter;
      const Ends waiters = queues_.ends(last.barrier);
      const Requester waiter = queues_.first_waiter(waiters);
      queues_.dequeue(last.barrier, waiters);
      write_arrivals(last, waiting - 1);
      datapath_.idle_until(paced);
      datapath_.step(steps_before_reply);
      datapath_.reply(MessageType::Granted, waiter);
    }
  }

 private:
  static constexpr std::uint64_t accesses_per_waiter = 11;
  static constexpr std::uint64_t steps_before_reply = 2;
};

}  // namespace subutai::sync_unit
