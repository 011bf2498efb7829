#include "models/memory/memory_controller.hpp"

#include <algorithm>

#include "sim/errors.hpp"
#include "sim/random.hpp"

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
    : port_(port),
      wheel_(wheel),
      latency_cycles_(params.memory_latency_cycles),
      jitter_cycles_(params.memory_jitter_cycles),
      seed_(params.seed),
      channel_(params) {}

// A few cycles on each L2 miss change which thread wins a race, and so let runs take the different
// paths that a real machine would (Alameldeen and Wood, HPCA 2003).
Cycles MemoryController::latency_of_read(Address line) const {
  if (jitter_cycles_ == 0) return latency_cycles_;
  return latency_cycles_ + Random::keyed({seed_, line, stats().reads}).below(jitter_cycles_ + 1);
}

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
      .send(port_, packet.source, start + latency_of_read(request.line) - wheel_.now());
}

}  // namespace subutai::models
