#include "sw_stack/program/takeover.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace subutai::guest {

Takeover::Takeover(LinuxProcess& running, Hooks& hooks, const Symbols& symbols, EventLog& log)
    : hooks_(hooks),
      log_(log),
      state_{Objects(running.process(), symbols, log.observer()), CLibrary(hooks, symbols),
             log.observer()} {}

void Takeover::add(const Module& module) {
  if (is_glibc(module)) {
    state_.c_library.add(module);
    for (const CallFamily family :
         {mutex_calls(), spin_lock_calls(), rwlock_calls(), barrier_calls(), semaphore_calls()})
      take_over(module, family, module.file.is_static());
  }
  team_barriers_.add(module, hooks_);
  if (is_libgomp(module)) {
    take_over(module, openmp_lock_calls(), false);
    take_over_team_barriers(module);
  }
}

// A static program holds only the functions that it uses, and may have put one of its own under a
// name of glibc's. glibc's own also have an internal name, which starts with two underscores.
void Takeover::take_over(const Module& module, CallFamily family, bool needs_internal_names) {
  std::map<Address, const CallRow*> found;
  module.for_each_function([&](const Module::Symbol& function) {
    const auto row = std::ranges::find(family, function.name, &CallRow::name);
    if (row != family.end()) found[function.address] = &*row;
  });
  if (needs_internal_names) {
    std::map<Address, const CallRow*> foreign = found;
    module.for_each_function([&](const Module::Symbol& function) {
      if (function.name.starts_with("__")) foreign.erase(function.address);
    });
    if (!foreign.empty()) {
      warnings_.push_back(fmt::format(
          "the program has a {} of its own, so the back end left all functions of that type alone",
          foreign.begin()->second->name));
      return;
    }
  }
  for (const auto& [entry, row] : found)
    hooks_.replace(entry, [this, function = row->run](Task& task) { run(task, function); });
}

void Takeover::take_over_team_barriers(const Module& libgomp) {
  const std::optional<TeamBarrierEntries> entries = find_team_barrier(libgomp);
  if (!entries) {
    warnings_.emplace_back(
        "the barriers of this build of libgomp were not found, so they ran as under native");
    return;
  }
  for (const Address entry : {entries->wait, entries->wait_final, entries->wait_end}) {
    if (entry == 0) continue;
    hooks_.replace(entry, [this, counted = entry == entries->wait_end](Task& task) {
      run(task, [&](Call& call) { return team_barriers_.wait(call, counted); });
    });
  }
}

void Takeover::run(Task& task, const auto& function) {
  Thread& thread = task.thread();
  const Cycles begin = thread.now();
  const Account before = thread.charge_to(Account::Sync);
  Call call(task, state_);
  const CallEnd end = function(call);
  thread.charge_to(before);
  cycles_ += thread.now() - begin;
  if (call.event) log_.record(task, *call.event);
  if (state_.observer != nullptr)
    state_.observer->call_ended(task, !call.event || call.missed_signal);
  end_call(task, end);
}

void Takeover::end_call(Task& task, CallEnd end) {
  riscv::Registers& registers = task.hart().registers;
  switch (end.kind) {
    case CallEnd::Kind::Return:
      registers.x[riscv::abi::a0] = static_cast<std::uint64_t>(std::int64_t{end.value});
      registers.pc = registers.x[riscv::abi::ra];
      return;
    case CallEnd::Kind::Fail:
      return state_.c_library.fail(task, end.value);
    case CallEnd::Kind::Native:
      return task.hart().pass_hook();
    case CallEnd::Kind::Cancel:
      return state_.c_library.cancel(task);
    case CallEnd::Kind::Restart:
      return;
  }
}

std::vector<std::string> Takeover::warnings() const {
  std::vector<std::string> all = warnings_;
  if (team_barriers_.left_native()) {
    all.emplace_back(
        "the program can make OpenMP tasks or cancel a region, which needs libgomp's own barriers, "
        "so those ran as under native");
  }
  for (const std::string& name : state_.objects.unused_overrides()) {
    all.push_back(fmt::format(
        "sync.overrides names '{}', but the program used no such object; objects[] lists its own",
        name));
  }
  return all;
}

}  // namespace subutai::guest
