#pragma once

#include <memory>
#include <vector>

#include "sync_unit/datapath.hpp"

namespace subutai::sync_unit {

/// One thread's arrival at a barrier.
struct Arrival {
  ObjectId id;
  Pointer barrier;
  Requester caller;
  std::uint32_t arrived;  ///< In this round, the caller included.
  std::uint32_t count;

  bool is_last() const { return arrived >= count; }
};

/// How a barrier remembers its waiters and lets them go. Each barrier has exactly one.
class ReleasePolicy {
 public:
  explicit ReleasePolicy(Datapath& datapath) : datapath_(datapath), queues_(datapath.queues) {}
  virtual ~ReleasePolicy() = default;

  /// The entry holds a new barrier.
  virtual void reset(Pointer /*barrier*/) {}
  /// For every thread but the last. By default it waits in a queue entry that the barrier reserved.
  virtual void hold(const Arrival& arrival) { queues_.enqueue(arrival.barrier, arrival.caller); }
  /// Answers every thread, and leaves the barrier's data word at zero arrivals.
  virtual void release(const Arrival& last) = 0;

 protected:
  void write_arrivals(const Arrival& last, std::uint32_t arrivals) {
    datapath_.write_data(last.barrier, datapath_.layout.halves(arrivals, last.count));
  }

  Datapath& datapath_;
  Queues& queues_;
};

/// Hears of each arrival after the release policy has dealt with it, so it combines with any.
class ArrivalListener {
 public:
  virtual ~ArrivalListener() = default;

  /// The entry holds a new barrier.
  virtual void reset(Pointer barrier) = 0;
  virtual void arrived(const Arrival& arrival) = 0;
};

struct BarrierPolicies {
  std::unique_ptr<ReleasePolicy> unicast;    ///< For the barriers of AllocateBarrier.
  std::unique_ptr<ReleasePolicy> multicast;  ///< For those of AllocateMulticastBarrier.
  std::vector<std::unique_ptr<ArrivalListener>> listeners;
};

}  // namespace subutai::sync_unit
