#pragma once

#include <unordered_map>

#include "models/memory/memory_params.hpp"
#include "models/memory/message.hpp"
#include "models/stats.hpp"
#include "sim/wheel.hpp"

namespace subutai::models {

/// Moves one line at a time, in order of arrival.
class MemoryChannel {
 public:
  explicit MemoryChannel(const MemoryParams& params);

  /// Returns when the request's turn begins.
  Cycles admit(const Message& request, Cycles now);

  const MemoryStats& stats() const { return stats_; }

 private:
  Cycles transfer_cycles_;
  Cycles free_at_ = 0;
  MemoryStats stats_;
};

/// A channel and its memory, which answers a read a fixed time after its turn begins.
class MemoryController {
 public:
  MemoryController(noc::Port& port, Wheel& wheel, const MemoryParams& params,
                   std::uint32_t tile_count);

  void receive(const noc::Packet& packet);

  const MemoryStats& stats() const { return channel_.stats(); }

 private:
  Cycles latency_of_read(Address line) const;

  noc::Port& port_;
  Wheel& wheel_;
  Cycles latency_cycles_;
  Cycles jitter_cycles_;
  std::uint64_t seed_;
  MemoryChannel channel_;
  std::unordered_map<Address, LineData> written_;  ///< Every other line is zero.
};

}  // namespace subutai::models
