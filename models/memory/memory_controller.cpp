#include "models/memory/memory_controller.hpp"

#include <algorithm>

#include "sim/errors.hpp"

namespace subutai::models {
namespace {

Cycles line_transfer_cycles(std::uint32_t bytes_per_cycle) {
  ensure(bytes_per_cycle > 0, "memory has some bandwidth");
  return (line_bytes + bytes_per_cycle - 1) / bytes_per_cycle;
}

}  // namespace

MemoryChannel::MemoryChannel(const MemoryParams& params)
    : transfer_cycles_(line_transfer_cycles(params.memory_bytes_per_cycle)) {}

Cycles MemoryChannel::admit(const Message& request, Cycles now) {
  const Cycles start = std::max(now, free_at_);
  free_at_ = start + transfer_cycles_;
  stats_.busy_cycles += transfer_cycles_;
  if (request.type == MessageType::MemoryWrite) {
    ++stats_.writes;
  } else {
    ++stats_.reads;
  }
  return start;
}

MemoryController::MemoryController(noc::Port& port, Wheel& wheel, const MemoryParams& params,
                                   std::uint32_t /*tile_count*/)
    : port_(port), wheel_(wheel), latency_cycles_(params.memory_latency_cycles), channel_(params) {}

void MemoryController::receive(const noc::Packet& packet) {
  const Message request = Message::arriving(packet, wheel_.now());
  const Cycles start = channel_.admit(request, wheel_.now());
  if (request.type == MessageType::MemoryWrite) {
    // A line of zeros is not stored. That saves host memory for most lines, since a trace's writes
    // store zeros and a free lock is zero.
    if (is_zero(request.data)) {
      written_.erase(request.line);
    } else {
      written_[request.line] = request.data;
    }
    return;
  }
  const auto found = written_.find(request.line);
  request.followed_by(MessageType::MemoryData, found != written_.end() ? found->second : LineData{})
      .send(port_, packet.source, start + latency_cycles_ - wheel_.now());
}

}  // namespace subutai::models
