#include "models/memory/external_memory.hpp"

#include <algorithm>

#include "sim/errors.hpp"

namespace subutai::models {

ExternalMemory::ExternalMemory(const sc_core::sc_module_name& name, TileId tile, Lockstep& lockstep,
                               const MemoryParams& params)
    : Client(name, {tile, noc::Endpoint::Memory}), lockstep_(lockstep), channel_(params) {
#if SC_VERSION_MAJOR < 3
  SC_HAS_PROCESS(ExternalMemory);
#endif
  SC_THREAD(dispatch);
}

void ExternalMemory::set_max_outstanding(std::size_t calls) {
  if (calls == 0) throw InputError("{}: set_max_outstanding() needs at least 1", name());
  max_outstanding_ = calls;
}

void ExternalMemory::receive(const noc::Packet& packet) {
  pending_.push({Message::arriving(packet, lockstep_.wheel().now()), packet.source});
  arrived_.notify(sc_core::SC_ZERO_TIME);
}

void ExternalMemory::dispatch() {
  for (;;) {
    while (pending_.empty()) wait(arrived_);
    while (busy_.size() >= max_outstanding_) wait(returned_);
    const Pending next = pending_.pop();
    lockstep_.wait_until(channel_.admit(next.request, lockstep_.edge_after()));
    Caller& caller = take_idle_caller();
    caller.access = next;
    busy_.push_back(&caller);
    caller.start.notify();
  }
}

ExternalMemory::Caller& ExternalMemory::take_idle_caller() {
  if (idle_.empty()) {
    Caller& added = callers_.emplace_back();
    sc_core::sc_spawn([this, &added] { serve(added); });
    return added;
  }
  Caller& caller = *idle_.back();
  idle_.pop_back();
  return caller;
}

// A caller does not wait out a delay that the target annotates, so one thread is enough to overlap
// the accesses of such a target.
void ExternalMemory::serve(Caller& caller) {
  for (;; wait(caller.start)) {
    // A target may reorder calls that overlap, and a read must not pass the write before it.
    while (!is_first_for_its_line(caller)) wait(returned_);
    Message& request = caller.access.request;
    const Cycles done = transport(request, caller.payload);
    if (request.type != MessageType::MemoryWrite) {
      lockstep_.enter([&] {
        request.followed_by(MessageType::MemoryData, request.data)
            .send(*this, caller.access.bank, done - lockstep_.wheel().now());
      });
    }
    std::erase(busy_, &caller);
    idle_.push_back(&caller);
    returned_.notify();
  }
}

bool ExternalMemory::is_first_for_its_line(const Caller& caller) const {
  const auto line_of_caller = [](const Caller* one) { return one->access.request.line; };
  return *std::ranges::find(busy_, caller.access.request.line, line_of_caller) == &caller;
}

Cycles ExternalMemory::transport(Message& request, tlm::tlm_generic_payload& payload) {
  const bool writes = request.type == MessageType::MemoryWrite;
  payload.set_command(writes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  payload.set_address(request.line);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(request.data.data()));
  payload.set_data_length(line_bytes);
  payload.set_streaming_width(line_bytes);
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay;
  socket->b_transport(payload, delay);
  if (!payload.is_response_ok()) {
    throw Failure("{}: the target answered the {} of {} bytes at {:#x} with {}", name(),
                  writes ? "write" : "read", line_bytes, request.line,
                  payload.get_response_string());
  }
  return lockstep_.edge_after(delay);
}

}  // namespace subutai::models
