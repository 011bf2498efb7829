#pragma once

#include <map>
#include <span>
#include <vector>

#include "io/output_file.hpp"
#include "platform/tracing/window.hpp"
#include "sim/clock.hpp"
#include "sync_unit/observer.hpp"

namespace subutai::platform {

/// Writes the sync units' states as a Value Change Dump. SystemC's own tracing samples at the
/// kernel's time, which the wheel runs ahead of.
class Waveform final : public sync_unit::Observer {
 public:
  Waveform(const std::filesystem::path& path, std::span<const TileId> unit_tiles, Clock clock,
           Window window);

  void commit();

  void served(const sync_unit::ServedRequest& request) override;

 private:
  struct Change {
    std::size_t signal = 0;
    std::uint64_t value = 0;
    bool relative = false;
  };

  void write_changes_before(Cycles cycle);
  void write_values(Cycles cycle, const std::vector<std::size_t>& signals);

  io::OutputFile file_;
  Clock clock_;
  Window window_;
  std::vector<std::size_t> all_signals_;
  std::vector<std::uint64_t> values_;
  std::multimap<Cycles, Change> pending_;  // A request's changes are known before they happen.
  bool started_ = false;
};

}  // namespace subutai::platform
