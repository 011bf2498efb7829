#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sw_stack/kernel/futex.hpp"
#include "sw_stack/workload/process.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {

/// A workload written in C++. Like a real program, it starts as one thread and makes all other
/// threads and objects as it runs.
class Script final : public guest::Workload {
 public:
  using Body = std::function<void(guest::Thread&)>;
  using Main = std::function<void(Script&, guest::Thread&)>;
  /// A map, so that a reference to one fact stays valid while other threads add theirs.
  using Facts = std::map<std::string, Json>;

  Script(Main main, Facts& facts) : main_(std::move(main)), facts_(facts) {}

  std::string source() const override { return "script"; }
  void add_threads(guest::Process& process) override {
    process_ = &process;
    first_ = &add([this](guest::Thread& self) { main_(*this, self); });
  }
  void start() override { kernel().start(*first_); }

  guest::Kernel& kernel() const { return process_->kernel(); }
  guest::Pthreads& pthreads() const { return process_->pthreads(); }
  guest::ObjectTable& objects() const { return process_->objects(); }
  guest::Futex& futex() const { return process_->futex(); }
  /// What the script has seen. It runs in a child process, so it cannot assert anything itself.
  Json& fact(const std::string& name) { return facts_[name]; }

  guest::Thread& add(Body body) { return process_->add_thread(threads_++, std::move(body)); }
  guest::Thread& spawn(guest::Thread& self, Body body) {
    guest::Thread& child = add(std::move(body));
    kernel().create(self, child);
    return child;
  }
  void join(guest::Thread& self, const guest::Thread& other) const {
    pthreads().join(self, other.identity());
  }
  guest::SyncObject& make(guest::ObjectKind kind, const std::string& name, std::uint32_t count = 0,
                          guest::ObjectHints hints = {}) const {
    return objects().add({name, kind, count, nullptr, hints});
  }
  Address new_word() const { return kernel().heap().allocate_lines(); }

 private:
  Main main_;
  Facts& facts_;
  guest::Process* process_ = nullptr;
  guest::Thread* first_ = nullptr;
  std::uint32_t threads_ = 0;
};

inline platform::Config small_chip(const Settings& settings = {}) {
  return platform::load_config(
      {}, Settings{"mesh.width=2", "mesh.height=2", "limits.simulated_ms=2000"} + settings);
}

/// Runs one application for each main function. Returns the results, with the scripts' "facts".
inline Json run_scripts_on(const platform::Config& config, const std::vector<Script::Main>& mains) {
  const auto work = [&](const auto& /*progress*/) {
    Script::Facts facts;
    guest::Workloads workloads;
    for (const Script::Main& main : mains)
      workloads.push_back(std::make_unique<Script>(main, facts));
    Json results = platform::simulate(config, std::move(workloads));
    results["facts"] = facts;
    return results;
  };
  return platform::run_in_child_processes({{"", work}}).front();
}

inline Json run_scripts(const std::vector<Script::Main>& mains, const Settings& settings = {}) {
  return run_scripts_on(small_chip(settings), mains);
}

inline Json facts_of(const Script::Main& main, const Settings& settings = {}) {
  return run_scripts({main}, settings).at("facts");
}

}  // namespace subutai::test
