#pragma once

// An example of a new device, with its driver. A ticket dispenser answers each request with the
// next number, so threads can share out work without moving a cache line between them.

#include <algorithm>

#include "noc/short_message.hpp"
#include "platform/devices/device.hpp"
#include "sw_stack/kernel/kernel.hpp"
#include "sw_stack/kernel/per_thread.hpp"

namespace subutai::example {

/// A request's first word names the thread. The reply adds the ticket as its second.
inline constexpr std::uint32_t ticket_packet_bits = 96;

class TicketDispenser {
 public:
  static constexpr Cycles service_cycles = 4;

  TicketDispenser(noc::Port& port, const Wheel& wheel) : port_(port), wheel_(wheel) {}

  void receive(const noc::Packet& packet) {
    auto message = packet.body<noc::ShortMessage>();
    message.words[1] = next_ticket_++;
    busy_until_ = std::max(busy_until_, wheel_.now()) + service_cycles;
    port_.send(packet.source, noc::TrafficClass::Sync, ticket_packet_bits, message,
               busy_until_ - wheel_.now());
  }

 private:
  noc::Port& port_;
  const Wheel& wheel_;
  std::uint64_t next_ticket_ = 0;
  Cycles busy_until_ = 0;
};

/// The chip has one, on tile 0.
inline std::unique_ptr<noc::Client> make_ticket_dispenser(const platform::DeviceSite& site) {
  return site.node.tile == TileId{0} ? site.build<TicketDispenser>() : nullptr;
}

class TicketDriver final : public guest::DeviceDriver {
 public:
  explicit TicketDriver(guest::Kernel& kernel) : kernel_(kernel) {
    const guest::Device& device = kernel.machine().device("tickets");
    dispenser_ = {device.tiles.front(), device.endpoint};
    kernel.drivers().attach(*this, {device.endpoint});
  }

  /// A system call that sleeps until the reply has come.
  std::uint64_t take_ticket(guest::Thread& self) {
    self.execute(kernel_.costs().system_call_cycles);
    self.core().send(dispenser_, noc::TrafficClass::Sync, ticket_packet_bits, {{index(self.id())}});
    self.scheduler().block(guest::WaitReason::Device);
    return tickets_[self];
  }

  void handle_message(guest::Scheduler& scheduler, const models::ReceivedMessage& reply) override {
    guest::Thread& thread = kernel_.thread(static_cast<ThreadId>(reply.message.words[0]));
    tickets_[thread] = reply.message.words[1];
    scheduler.core().execute(kernel_.costs().wakeup_cycles);
    scheduler.wake(thread, guest::WaitReason::Device);
  }

 private:
  guest::Kernel& kernel_;
  noc::Node dispenser_;
  guest::PerThread<std::uint64_t> tickets_{kernel_.thread_count()};
};

}  // namespace subutai::example
