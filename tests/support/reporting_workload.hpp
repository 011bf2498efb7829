#pragma once

#include "sw_stack/workload/process.hpp"
#include "tests/support/platform.hpp"

namespace subutai::test {

/// One thread that ends at once, and then claims to have been a program.
class ReportingWorkload final : public guest::Workload {
 public:
  explicit ReportingWorkload(guest::ProgramReport report) : report_(std::move(report)) {}

  std::string source() const override { return "bin/tool"; }
  void add_threads(guest::Process& process) override {
    kernel_ = &process.kernel();
    thread_ = &process.add_thread(0, [](guest::Thread& /*self*/) {});
  }
  void start() override { kernel_->start(*thread_); }
  guest::WorkloadReport report() const override {
    return {.has_accesses = true, .program = report_};
  }

  static guest::Workloads alone(const guest::ProgramReport& report) {
    guest::Workloads workloads;
    workloads.push_back(std::make_unique<ReportingWorkload>(report));
    return workloads;
  }

 private:
  guest::ProgramReport report_;
  guest::Kernel* kernel_ = nullptr;
  guest::Thread* thread_ = nullptr;
};

inline Json results_reporting(const guest::ProgramReport& report, const Settings& settings = {}) {
  const auto config =
      platform::load_config({}, Settings{"mesh.width=2", "mesh.height=1"} + settings);
  const auto work = [&](const auto& /*progress*/) {
    return platform::simulate(config, ReportingWorkload::alone(report));
  };
  return platform::run_in_child_processes({{"", work}}).front();
}

}  // namespace subutai::test
