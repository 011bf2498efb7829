#include "platform/tracing/waveform.hpp"

#include <utility>

#include <fmt/core.h>

#include "sync_unit/request_table.hpp"

namespace subutai::platform {
namespace {

enum UnitSignal : std::uint8_t { State, InputQueue, ControlEntries, QueueEntries };
constexpr std::array signal_names = {"state", "input_queue", "control_entries", "queue_entries"};

std::size_t signal_of(TileId tile, std::size_t signal) {
  return index(tile) * signal_names.size() + signal;
}

}  // namespace

Waveform::Waveform(const std::filesystem::path& path, std::span<const TileId> unit_tiles,
                   Clock clock, Window window)
    : file_(path), clock_(clock), window_(window) {
  std::ostream& out = file_.stream();
  out << "$comment state: 0 idle";
  for (const sync_unit::RequestRow& request : sync_unit::request_table) {
    out << ", " << index(request.type) + 1 << ' ' << request.name;
  }
  out << " $end\n$timescale 1 ps $end\n$scope module chip $end\n";
  for (const TileId tile : unit_tiles) {
    out << "$scope module sync_unit_" << index(tile) << " $end\n";
    for (std::size_t signal = 0; signal < signal_names.size(); ++signal) {
      all_signals_.push_back(signal_of(tile, signal));
      out << fmt::format("$var integer 32 s{} {} $end\n", all_signals_.back(),
                         signal_names[signal]);
    }
    out << "$upscope $end\n";
    values_.resize(all_signals_.back() + 1);
  }
  out << "$upscope $end\n$enddefinitions $end\n";
}

void Waveform::commit() {
  write_changes_before(never);
  if (!started_) write_values(window_.from, all_signals_);
  file_.commit();
}

void Waveform::served(const sync_unit::ServedRequest& request) {
  write_changes_before(request.arrival);
  if (request.arrival > window_.to) return;
  const auto change = [&](Cycles at, UnitSignal signal, std::uint64_t value,
                          bool relative = false) {
    pending_.emplace(at, Change{signal_of(request.tile, signal), value, relative});
  };
  if (request.start > request.arrival) {
    change(request.arrival, InputQueue, 1, true);
    change(request.start, InputQueue, -1, true);
  }
  change(request.start, State, index(request.type) + 1);
  change(request.end, State, 0);
  change(request.end, ControlEntries, request.control_entries);
  change(request.end, QueueEntries, request.queue_entries);
}

void Waveform::write_changes_before(Cycles cycle) {
  std::vector<std::size_t> changed;
  while (!pending_.empty() && pending_.begin()->first < cycle &&
         pending_.begin()->first <= window_.to) {
    const Cycles at = pending_.begin()->first;
    if (at > window_.from && !std::exchange(started_, true))
      write_values(window_.from, all_signals_);
    changed.clear();
    for (; !pending_.empty() && pending_.begin()->first == at; pending_.erase(pending_.begin())) {
      const auto [signal, value, relative] = pending_.begin()->second;
      values_[signal] = relative ? values_[signal] + value : value;
      if (std::ranges::count(changed, signal) == 0) changed.push_back(signal);
    }
    if (started_) write_values(at, changed);
  }
}

void Waveform::write_values(Cycles cycle, const std::vector<std::size_t>& signals) {
  file_.stream() << '#' << clock_.to_ps(cycle) << '\n';
  for (const std::size_t signal : signals)
    file_.stream() << fmt::format("b{:b} s{}\n", values_[signal], signal);
}

}  // namespace subutai::platform
