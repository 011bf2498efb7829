#include "sw_stack/program/program.hpp"

#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/program/symbols.hpp"

namespace subutai::guest {
namespace {

class Program final : public Workload, private LinuxListener {
 public:
  Program(Invocation invocation, const ProgramParams& params)
      : invocation_(std::move(invocation)), params_(params) {}

  std::string source() const override { return invocation_.program; }
  void add_threads(Process& process) override {
    running_.emplace(process, invocation_, params_, static_cast<LinuxListener&>(*this));
  }
  void start() override { running_->start(); }

  bool holds_back(const Thread& thread) const override { return running_->holds_back(thread); }
  std::string describe_wait(const Thread& thread) const override {
    return running_->describe_wait(thread);
  }

  std::uint64_t instructions() const override {
    std::uint64_t sum = 0;
    for (Task& task : running_->tasks()) sum += task.hart().stats().instructions;
    return sum;
  }
  WorkloadReport report() const override {
    return {.has_accesses = true, .program = running_->report()};
  }

 private:
  void mapped(const MappedCode& code) override { symbols_.add(code); }
  void unmapped(Address begin, Address end) override { symbols_.remove(begin, end); }
  void hook_reached(Task& task, std::uint32_t /*value*/) override { task.hart().pass_hook(); }
  std::string function_at(Address pc) const override { return symbols_.function_at(pc); }
  std::string variable_at(Address address) const override { return symbols_.variable_at(address); }

  Invocation invocation_;
  const ProgramParams& params_;
  Symbols symbols_;
  mutable std::optional<LinuxProcess> running_;
};

}  // namespace

std::unique_ptr<Workload> make_program(Invocation invocation, const ProgramParams& params) {
  check_program(invocation);
  return std::make_unique<Program>(std::move(invocation), params);
}

}  // namespace subutai::guest
