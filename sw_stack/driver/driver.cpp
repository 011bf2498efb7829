#include "sw_stack/driver/driver.hpp"

namespace subutai::guest {

using sync_unit::Message;
using sync_unit::MessageType;

namespace {

bool waits_for_mutex(const UnitRequest& request) {
  return request.type == MessageType::Lock || request.type == MessageType::ConditionWait;
}

}  // namespace

Driver::Driver(Kernel& kernel, const DriverParams& params, const Costs& costs)
    : kernel_(kernel),
      params_(params),
      unit_(kernel.machine().unit),
      costs_(costs),
      layout_(kernel.machine().unit, static_cast<std::uint32_t>(kernel.core_count())),
      reports_(kernel.core_count(), layout_.message_bits(),
               noc::ShortMessage::word_count * params_.register_cycles),
      callers_(kernel.thread_count()),
      awaiting_release_(kernel.core_count()) {
  kernel.drivers().attach(*this, {noc::Endpoint::SyncUnit, noc::Endpoint::Multicast});
}

void Driver::post(Thread& self, const UnitRequest& request) {
  const std::uint32_t words = words_of(request.type);
  self.execute(costs_.library_call_cycles + costs_.system_call_cycles +
               words * params_.register_cycles);
  const Message message{request.type, request.tile, request.id,
                        sync_unit::requester(self.id(), self.core().tile()), request.value};
  self.core().send({request.tile, noc::Endpoint::SyncUnit}, noc::TrafficClass::Sync,
                   words * layout_.word_bits(), message.encode());
  caller(self).unconfirmed[index(request.tile)] = !has_reply(request.type);
  if (has_reply(request.type)) self.tied_to_core = true;
}

std::uint32_t Driver::fence(Scheduler& from, Thread& thread) {
  const auto units = std::exchange(caller(thread).unconfirmed, {});
  for (std::size_t tile = 0; tile < kernel_.core_count(); ++tile) {
    if (!units[tile]) continue;
    const auto unit = static_cast<TileId>(tile);
    const Message fence{
        MessageType::Fence, unit, {}, sync_unit::requester(thread.id(), thread.core().tile())};
    from.core().send({unit, noc::Endpoint::SyncUnit}, noc::TrafficClass::Sync,
                     layout_.message_bits(), fence.encode());
  }
  return static_cast<std::uint32_t>(units.count());
}

Message Driver::call(Thread& self, const UnitRequest& request) {
  post(self, request);
  caller(self).request = request;
  before_waiting(self);
  const Cycles sent = self.now();
  const Cycles scheduler_before = self.charged_to(Account::Scheduler);
  History& past = caller(self).histories[index(request.type)];
  const bool spin = past.quick_replies >= 2;
  if (!spin || !poll_for_reply(self, sent + params_.spin_cycles)) self.scheduler().block();

  const models::ReceivedMessage& received = caller(self).reply;
  if (received.arrived - sent <= params_.spin_cycles) {
    if (past.quick_replies < 3) ++past.quick_replies;
  } else if (past.quick_replies > 0) {
    --past.quick_replies;
  }

  // The shares follow the request that ended the wait, which may have set out before ours did.
  const Cycles waited =
      self.now() - sent - (self.charged_to(Account::Scheduler) - scheduler_before);
  const Cycles mesh = std::min(received.message.mesh_cycles, waited);
  self.add_sync_shares(mesh, std::min(received.message.sync_unit_cycles, waited - mesh));

  const Message reply = Message::decode(received.message);
  if (request.type == MessageType::BarrierWait) self.claims.drop(Priority::Straggler);
  if (unit_.queue_optimizer) reports_.update(self.core(), true);
  self.execute(noc::ShortMessage::word_count * params_.register_cycles);
  return reply;
}

void Driver::before_waiting(Thread& self) {
  const UnitRequest& request = caller(self).request;
  if (unit_.queue_optimizer && waits_for_mutex(request))
    reports_.add_waiter(self.core().tile(), request.tile);
  if (request.type != MessageType::BarrierWait) return;
  if (request.value == awaits_multicast)
    awaiting_release_[index(self.core().tile())].push_back(&self);
  auto& recent = caller(self).recent_barriers;
  if (unit_.straggler_threshold && std::ranges::count(recent, request.id) == 0) {
    std::shift_right(recent.begin(), recent.end(), 1);
    recent.front() = request.id;
  }
}

// True if the reply was read straight from the interface, without an interrupt.
bool Driver::poll_for_reply(Thread& self, Cycles deadline) {
  while (self.now() < deadline && !self.scheduler().woken_early()) {
    Fifo<models::ReceivedMessage>& inbox = self.core().inbox();
    const Cycles begin = self.now();
    self.core().wait_for_interrupt(deadline);
    self.count_spinning_since(begin);
    if (!inbox.empty() && is_reply_for(self, inbox.front())) {
      deliver(self.scheduler(), inbox.pop(), &self);
      return true;
    }
    if (self.core().interrupt_pending()) self.scheduler().interrupt_running_thread();
  }
  return false;
}

bool Driver::is_reply_for(const Thread& self, const models::ReceivedMessage& received) {
  if (received.sender != noc::Endpoint::SyncUnit && received.sender != noc::Endpoint::Multicast)
    return false;
  const Message message = Message::decode(received.message);
  if (message.type == MessageType::Released) return message.id == caller(self).request.id;
  return message.type != MessageType::StragglerHint && thread_of(message.requester) == self.id();
}

void Driver::handle_message(Scheduler& scheduler, const models::ReceivedMessage& received) {
  deliver(scheduler, received, nullptr);
}

void Driver::deliver(Scheduler& scheduler, const models::ReceivedMessage& received,
                     const Thread* polling) {
  const Message message = Message::decode(received.message);
  const auto hand_to = [&](Thread& thread) {
    if (&thread != polling) scheduler.core().execute(kernel_.costs().wakeup_cycles);
    caller(thread).reply = received;
    thread.tied_to_core = false;
    if (const UnitRequest& request = caller(thread).request; waits_for_mutex(request)) {
      if (unit_.queue_optimizer) reports_.remove_waiter(scheduler.core().tile(), request.tile);
      if (message.type == MessageType::Granted) thread.note_mutex_granted();
    }
    if (&thread != polling) scheduler.wake(thread);
  };
  if (message.type == MessageType::Fenced)
    return kernel_.part_arrived(kernel_.thread(thread_of(message.requester)));
  if (message.type == MessageType::StragglerHint) return favour_stragglers(scheduler, message.id);
  if (message.type != MessageType::Released)
    return hand_to(kernel_.thread(thread_of(message.requester)));
  std::erase_if(awaiting_release_[index(scheduler.core().tile())], [&](Thread* thread) {
    if (caller(*thread).request.id != message.id) return false;
    hand_to(*thread);
    return true;
  });
}

void Driver::favour_stragglers(Scheduler& scheduler, sync_unit::ObjectId barrier) {
  scheduler.for_each_runnable([&](Thread& thread) {
    if (std::ranges::count(caller(thread).recent_barriers, barrier) > 0)
      scheduler.raise_claim(thread, Priority::Straggler);
  });
}

}  // namespace subutai::guest
