#include "sw_stack/linux/call_log.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest {
namespace {

std::string show_string(Task& task, Address address) {
  std::string shown = "\"";
  try {
    for (const char letter : task.memory().read_string(address)) {
      const auto code = static_cast<unsigned char>(letter);
      shown +=
          code < ' ' || letter == '"' ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
    }
  } catch (const SystemCallError&) {
    return fmt::format("{:#x}", address);
  }
  return shown + '"';
}

std::string show_argument(Task& task, char format, std::uint64_t value) {
  if (format == 's') return show_string(task, value);
  if (format == 'd' || value == 0) return std::to_string(static_cast<std::int64_t>(value));
  return fmt::format("{:#x}", value);
}

std::string show_result(std::optional<std::int64_t> result) {
  constexpr std::int64_t last_errno = 4095;
  if (!result) return "?";
  if (*result < 0 && *result >= -last_errno) {
    const char* name = strerrorname_np(static_cast<int>(-*result));
    return fmt::format("-1 {}", name != nullptr ? name : "?");
  }
  return *result > INT32_MAX ? fmt::format("{:#x}", *result) : std::to_string(*result);
}

}  // namespace

CallLog::CallLog(const Invocation& invocation)
    : file_(invocation.system_call_log), program_(name_seen_by(invocation)) {}

std::string CallLog::entered(Task& task, const SystemCall& call, const Arguments& arguments) {
  Count& count = counts_[call.number];
  count.name = call.name;
  ++count.made;
  if (!file_) return {};
  std::string shown = std::string(call.name) + "(";
  for (std::size_t n = 0; n < call.argument_formats.size(); ++n)
    shown += (n > 0 ? ", " : "") + show_argument(task, call.argument_formats[n], arguments.at(n));
  return shown + ")";
}

void CallLog::returned(const Task& task, const SystemCall& call, const std::string& shown,
                       std::optional<std::int64_t> result) {
  if (result == -ENOSYS) ++counts_[call.number].unsupported;
  if (file_) write_line(task, fmt::format("{} = {}", shown, show_result(result)));
}

void CallLog::signal_delivered(const Task& task, int signal) const {
  if (file_) write_line(task, fmt::format("--- {} ---", signal_name(signal)));
}

void CallLog::write_line(const Task& task, std::string_view text) const {
  const std::string line = fmt::format("[{} thread {} at {} ns] {}\n", program_, task.number(),
                                       task.process().nanoseconds_on(CLOCK_MONOTONIC), text);
  for (std::string_view left = line; !left.empty();) {
    const ssize_t written = ::write(*file_, left.data(), left.size());
    if (written < 0 && errno != EINTR)
      throw Failure("cannot write the log of system calls: {}", std::strerror(errno));
    left.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void CallLog::report(ProgramReport& report) const {
  for (const auto& [number, count] : counts_) {
    report.system_calls[std::string(count.name)] += count.made;
    if (count.unsupported > 0)
      report.unsupported_calls[std::string(count.name)] += count.unsupported;
  }
}

}  // namespace subutai::guest
