#pragma once

#include <map>
#include <optional>
#include <string>

#include "sw_stack/linux/invocation.hpp"
#include "sw_stack/linux/system_call.hpp"
#include "sw_stack/workload/program_report.hpp"

namespace subutai::guest {

/// Counts a program's system calls and, if asked, writes a line for each as it returns.
class CallLog {
 public:
  explicit CallLog(const Invocation& invocation);

  /// Returns the call as the log will show it, or nothing if there is no log. The call itself may
  /// change the strings that it was given.
  std::string entered(Task& task, const SystemCall& call, const Arguments& arguments);
  /// A call that ends its thread has no result.
  void returned(const Task& task, const SystemCall& call, const std::string& shown,
                std::optional<std::int64_t> result);
  void signal_delivered(const Task& task, int signal) const;

  /// Adds `system_calls` and `unsupported_calls`.
  void report(ProgramReport& report) const;

 private:
  struct Count {
    std::string_view name;
    std::uint64_t made = 0;
    std::uint64_t unsupported = 0;
  };

  void write_line(const Task& task, std::string_view text) const;

  std::optional<int> file_;
  std::string program_;
  std::map<std::uint32_t, Count> counts_;  // By number.
};

}  // namespace subutai::guest
