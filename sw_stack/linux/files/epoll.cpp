#include "sw_stack/linux/files/epoll.hpp"

#include <algorithm>

namespace subutai::guest::vfs {
namespace {

constexpr std::uint32_t one_shot = 1U << 30;
constexpr std::uint32_t edge_triggered = 1U << 31;

}  // namespace

std::uint32_t Epoll::Interest::pending() const {
  const std::shared_ptr<OpenFile> open = file.lock();
  if (!open || spent) return 0;
  if ((wanted.events & edge_triggered) && reported_edges == open->edges()) return 0;
  return open->events() & (wanted.events | poll_error | poll_hang_up);
}

void Epoll::control(Operation operation, int descriptor, const std::shared_ptr<OpenFile>& file,
                    const EpollEvent& wanted) {
  require(file.get() != this && operation >= Operation::Add && operation <= Operation::Modify,
          EINVAL);
  require(file->edges().has_value(), EPERM);
  const auto interest = interests_.find(descriptor);
  const bool watched = interest != interests_.end() && interest->second.file.lock() == file;
  if (operation == Operation::Add)
    require(!watched, EEXIST);
  else
    require(watched, ENOENT);
  if (operation == Operation::Remove)
    interests_.erase(interest);
  else
    interests_[descriptor] = {file, wanted};
}

std::vector<EpollEvent> Epoll::take_events(std::size_t at_most) {
  std::vector<EpollEvent> taken;
  auto next = interests_.upper_bound(last_reported_);
  for (std::size_t left = interests_.size(); left > 0 && taken.size() < at_most; --left) {
    if (next == interests_.end()) next = interests_.begin();
    auto& [descriptor, interest] = *next++;
    const std::uint32_t pending = interest.pending();
    if (pending == 0) continue;
    taken.push_back({.events = pending, .data = interest.wanted.data});
    interest.reported_edges = interest.file.lock()->edges();
    interest.spent = (interest.wanted.events & one_shot) != 0;
    last_reported_ = descriptor;
  }
  return taken;
}

std::uint32_t Epoll::events() const {
  const auto is_pending = [](const auto& entry) { return entry.second.pending() != 0; };
  return std::ranges::any_of(interests_, is_pending) ? poll_in : 0;
}

}  // namespace subutai::guest::vfs
