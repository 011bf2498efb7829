#include "sw_stack/program/hooks.hpp"

#include <algorithm>

namespace subutai::guest {

void Hooks::watch(Address entry, Action action) {
  site_at(entry).watchers.push_back(std::move(action));
}

void Hooks::replace(Address entry, Action action) {
  site_at(entry).replacement = std::move(action);
}

void Hooks::on_return(Task& task, ReturnAction action) {
  const auto& x = task.hart().registers.x;
  site_at(x[riscv::abi::ra]);
  frames_of(task).push_back({x[riscv::abi::ra], x[riscv::abi::sp], std::move(action)});
}

void Hooks::remove(Address begin, Address end) {
  const auto first = values_.lower_bound(begin);
  const auto last = values_.lower_bound(end);
  if (first == last) return;
  values_.erase(first, last);
  mmu_.remove_hooks(begin, end);
}

void Hooks::end_calls(Task& task, bool returned, const auto& is_over) {
  std::vector<Frame>& frames = frames_of(task);
  while (std::ranges::any_of(frames, is_over)) {
    const Frame innermost = std::move(frames.back());
    frames.pop_back();
    innermost.action(task, returned && is_over(innermost));
  }
}

void Hooks::note_catch(Task& task) {
  const Address stack_pointer = task.hart().registers.x[riscv::abi::sp];
  end_calls(task, false, [&](const Frame& frame) { return frame.stack_pointer <= stack_pointer; });
}

void Hooks::reached(Task& task, std::uint32_t value) {
  const riscv::Registers& registers = task.hart().registers;
  end_calls(task, true, [&](const Frame& frame) {
    return frame.return_address == registers.pc &&
           frame.stack_pointer == registers.x[riscv::abi::sp];
  });
  const Site& site = sites_[value];
  for (const Action& watcher : site.watchers) watcher(task);
  if (site.replacement) return site.replacement(task);
  task.hart().pass_hook();
}

Hooks::Site& Hooks::site_at(Address pc) {
  const auto [place, is_new] = values_.try_emplace(pc, static_cast<std::uint32_t>(sites_.size()));
  if (is_new) {
    sites_.emplace_back();
    mmu_.add_hook(pc, place->second);
  }
  return sites_[place->second];
}

std::vector<Hooks::Frame>& Hooks::frames_of(const Task& task) {
  if (task.number() >= frames_.size()) frames_.resize(task.number() + 1);
  return frames_[task.number()];
}

}  // namespace subutai::guest
