#pragma once

#include <array>
#include <functional>
#include <optional>

#include "platform/hardware_stats.hpp"
#include "sw_stack/guest.hpp"

namespace subutai::platform {

/// Reads the chip's and the guest's counters at the edges of the region of interest. The region's
/// statistics are the differences, so counting costs no more with a region than without.
class RegionMeter {
 public:
  /// What had been counted by one moment.
  struct Reading {
    struct Calls {
      std::uint64_t count = 0;
      double cycles = 0;
    };

    std::uint64_t instructions = 0;
    std::array<Cycles, guest::account_count> accounts{};
    std::array<Calls, traces::op_count> operations{};
    TileStats tiles{};  ///< Summed over the chip.
    noc::PacketCounters packets{};
  };

  /// `guest` must outlive it.
  RegionMeter(guest::Guest& guest, const Wheel& wheel, std::function<HardwareStats()> hardware);
  RegionMeter(const RegionMeter&) = delete;
  RegionMeter& operator=(const RegionMeter&) = delete;

  const Reading& at_begin() const { return begin_; }
  /// Once the run is over.
  Reading at_end() const { return guest_.region().left_open() ? read() : end_; }

 private:
  Reading read() const;

  const guest::Guest& guest_;
  const Wheel& wheel_;
  std::function<HardwareStats()> hardware_;
  Reading begin_, end_;
};

}  // namespace subutai::platform
