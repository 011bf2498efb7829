#pragma once

#include <array>
#include <bitset>

#include "sw_stack/driver/core_reports.hpp"
#include "sw_stack/driver/params.hpp"
#include "sw_stack/kernel/kernel.hpp"
#include "sw_stack/kernel/per_thread.hpp"

namespace subutai::guest {

/// A request as the shim states it. The driver adds who is asking.
struct UnitRequest {
  sync_unit::MessageType type{};
  TileId tile{};
  sync_unit::ObjectId id{};
  std::uint32_t value = 0;
};

/// The value of a BarrierWait whose answer will be a multicast.
inline constexpr std::uint32_t awaits_multicast = 1;

/// The kernel's driver for the sync units: a system call that writes the network interface's
/// registers and, if a reply is due, spins or sleeps until it comes.
class Driver final : public DeviceDriver {
 public:
  Driver(Kernel& kernel, const DriverParams& params, const Costs& costs);

  const sync_unit::Layout& layout() const { return layout_; }

  /// For a request without a reply.
  void post(Thread& self, const UnitRequest& request);
  sync_unit::Message call(Thread& self, const UnitRequest& request);
  /// When the reply to the thread's last call reached its tile.
  Cycles reply_arrival(const Thread& self) { return callers_[self].reply.arrived; }

  void handle_message(Scheduler& scheduler, const models::ReceivedMessage& received) override;
  bool watches_cores() const override { return unit_.queue_optimizer; }
  bool core_changed(Scheduler& scheduler, bool busy) override {
    return reports_.update(scheduler.core(), busy);
  }

  std::uint32_t fence(Scheduler& from, Thread& thread) override;

 private:
  /// A thread's experience with one type of request.
  struct History {
    std::uint8_t quick_replies = 2;  // A two-bit saturating counter; its top half means "spin".
  };
  struct Caller {
    UnitRequest request;
    models::ReceivedMessage reply;
    // By tile: the units that may not have seen its last post.
    std::bitset<std::size_t{1} << sync_unit::core_bits> unconfirmed;
    std::array<sync_unit::ObjectId, 4> recent_barriers{};
    std::array<History, sync_unit::request_names.size()> histories;
  };

  Caller& caller(const Thread& self) { return callers_[self]; }
  void before_waiting(Thread& self);
  bool poll_for_reply(Thread& self, Cycles deadline);
  bool is_reply_for(const Thread& self, const models::ReceivedMessage& received);
  void deliver(Scheduler& scheduler, const models::ReceivedMessage& received,
               const Thread* polling);
  void favour_stragglers(Scheduler& scheduler, sync_unit::ObjectId barrier);

  Kernel& kernel_;
  DriverParams params_;
  sync_unit::UnitParams unit_;
  Costs costs_;
  sync_unit::Layout layout_;
  CoreReports reports_;
  PerThread<Caller> callers_;
  // By core: who waits at a multicast barrier.
  std::vector<std::vector<Thread*>> awaiting_release_;
};

}  // namespace subutai::guest
