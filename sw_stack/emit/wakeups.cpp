#include "sw_stack/emit/wakeups.hpp"

#include <algorithm>

namespace subutai::guest {

void Wakeups::begin_wait(std::uint64_t condition, traces::ThreadNumber thread, Position now) {
  queues_[condition].waiters.push_back({thread, now});
}

std::optional<Wakeups::Position> Wakeups::end_wait(std::uint64_t condition,
                                                   traces::ThreadNumber thread, bool gave_up) {
  if (const auto settled = settled_.extract(thread))
    return gave_up ? std::nullopt : std::optional(settled.mapped());

  auto& [waiters, signals] = queues_.at(condition);
  const auto waiter = std::ranges::find(waiters, thread, &Waiter::thread);
  std::optional<Position> taken;
  if (const auto signal = std::ranges::upper_bound(signals, waiter->since);
      signal != signals.end() && !gave_up) {
    taken = *signal;
    signals.erase(signal);
  }
  waiters.erase(waiter);

  // A signal is lost if no waiter that it could have reached is left for it.
  std::size_t kept = 0;
  for (const Position signal : signals) {
    if (kept < waiters.size() && waiters[kept].since < signal) signals[kept++] = signal;
  }
  signals.resize(kept);
  if (waiters.empty()) queues_.erase(condition);
  return taken;
}

std::uint64_t Wakeups::unserved(std::uint64_t condition) const {
  const auto queue = queues_.find(condition);
  return queue == queues_.end() ? 0 : queue->second.waiters.size() - queue->second.signals.size();
}

void Wakeups::signal(std::uint64_t condition, Position now, bool everyone) {
  if (unserved(condition) == 0) return;
  auto& [waiters, signals] = queues_.at(condition);
  if (!everyone) return signals.push_back(now);
  signals.resize(waiters.size(), now);
  for (std::size_t each = 0; each < waiters.size(); ++each)
    settled_[waiters[each].thread] = signals[each];
  queues_.erase(condition);
}

}  // namespace subutai::guest
