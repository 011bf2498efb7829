#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "sw_stack/linux/task.hpp"

namespace subutai::guest {

/// What happens when a thread enters a function, or returns from one. The program's code and stack
/// stay as they are, so exceptions and cancellation unwind as usual.
class Hooks {
 public:
  using Action = std::function<void(Task&)>;
  /// `returned` is false if an exception has left the function.
  using ReturnAction = std::function<void(Task&, bool returned)>;

  explicit Hooks(riscv::Mmu& mmu) : mmu_(mmu) {}

  /// The function runs after the action.
  void watch(Address entry, Action action);
  /// The action takes the function's place, so it must set `pc` or call Hart::pass_hook().
  void replace(Address entry, Action action);
  /// For a task at a function's entry: acts once, when that call is over.
  void on_return(Task& task, ReturnAction action);
  /// For a task that has caught an exception: ends the calls that it has left on the way.
  void note_catch(Task& task);
  void remove(Address begin, Address end);

  /// As LinuxListener::hook_reached().
  void reached(Task& task, std::uint32_t value);

 private:
  struct Site {
    std::vector<Action> watchers;
    Action replacement;
  };
  /// A call has returned when the task is at its return address with the same stack pointer.
  struct Frame {
    Address return_address = 0;
    Address stack_pointer = 0;
    ReturnAction action;
  };

  Site& site_at(Address pc);
  std::vector<Frame>& frames_of(const Task& task);
  void end_calls(Task& task, bool returned, const auto& is_over);

  riscv::Mmu& mmu_;
  std::deque<Site> sites_;  // By the hook's value. One stays for good, since a task may be in it.
  std::map<Address, std::uint32_t> values_;
  std::deque<std::vector<Frame>> frames_;  // By task, the outermost first.
};

}  // namespace subutai::guest
