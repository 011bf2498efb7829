// The system calls by which a program learns who and where it is. No answer comes from the host.

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <cerrno>

#include "sw_stack/linux/layout.hpp"
#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/system_calls.hpp"

namespace subutai::guest {
namespace {

template <std::int64_t Answer>
std::int64_t sys_constant(Task& /*task*/, const Arguments& /*arguments*/) {
  return Answer;
}

std::int64_t sys_gettid(Task& task, const Arguments& /*arguments*/) { return task.tid(); }

std::int64_t sys_getresid(Task& task, const Arguments& arguments) {
  for (const Address out : std::span(arguments).first(3)) task.memory().put(out, program_owner);
  return 0;
}

/// An ordinary user may set its ids only to what they are. -1 leaves one alone.
template <std::size_t Count>
std::int64_t sys_setid(Task& /*task*/, const Arguments& arguments) {
  for (const std::uint64_t id : std::span(arguments).first(Count))
    require_or(EPERM, id == program_owner || int_argument(id) == -1);
  return 0;
}

std::int64_t sys_uname(Task& task, const Arguments& arguments) {
  static constexpr std::array<std::array<char, 65>, 6> names = {
      {{"Linux"}, {"subutai"}, {"6.6.0"}, {"#1 SMP"}, {"riscv64"}, {"(none)"}}};
  task.memory().put(arguments[0], names);
  return 0;
}

std::int64_t sys_sysinfo(Task& task, const Arguments& arguments) {
  struct {
    std::int64_t uptime_seconds = 0;
    std::array<std::uint64_t, 3> loads{};
    std::uint64_t total_bytes = 0, free_bytes = 0;
    std::array<std::uint64_t, 4> shared_and_swap{};
    std::uint64_t processes = 1;
    std::array<std::uint64_t, 2> high_memory{};
    std::uint64_t unit_bytes = 1;
  } info;
  info.uptime_seconds = task.process().nanoseconds_on(CLOCK_BOOTTIME) / nanoseconds_per_second;
  info.total_bytes = task.process().params().memory_mib << 20;
  info.free_bytes = info.total_bytes - task.memory().frames().used_bytes();
  task.memory().put(arguments[0], info);
  return 0;
}

std::int64_t sys_getrandom(Task& task, const Arguments& arguments) {
  const std::uint64_t bytes = std::min<std::uint64_t>(arguments[1], INT32_MAX);
  for (std::uint64_t done = 0; done < bytes; done += sizeof(std::uint64_t)) {
    const std::array bits{task.process().random().next()};
    task.memory().write(arguments[0] + done,
                        std::as_bytes(std::span(bits)).first(std::min(bytes - done, sizeof bits)));
  }
  return static_cast<std::int64_t>(bytes);
}

std::int64_t sys_prctl(Task& task, const Arguments& arguments) {
  switch (int_argument(arguments[0])) {
    case PR_SET_NAME: {
      const std::string name = task.memory().read_string(arguments[1]);
      task.name = {};
      name.copy(task.name.data(), task.name.size() - 1);
      return 0;
    }
    case PR_GET_NAME:
      task.memory().put(arguments[1], task.name);
      return 0;
    default:
      return -EINVAL;
  }
}

std::int64_t sys_hwprobe(Task& task, const Arguments& arguments) {
  // No vendor, architecture or implementation; the base IMA; F, D and C; fast misaligned accesses.
  static constexpr std::array<std::uint64_t, 6> answers = {0, 0, 0, 1, 3, 3};
  using Pair = std::array<std::uint64_t, 2>;
  require_or(EINVAL, int_argument(arguments[4]) == 0);
  for (std::uint64_t n = 0; n < arguments[1]; ++n) {
    const Address pair = arguments[0] + n * sizeof(Pair);
    const auto key = task.memory().get<std::uint64_t>(pair);
    task.memory().put(pair, key < answers.size() ? Pair{key, answers[key]} : Pair{UINT64_MAX, 0});
  }
  return 0;
}

// Limits.

void grow_main_stack(LinuxProcess& process, std::uint64_t bytes) {
  const Mappings& mappings = process.memory().mappings();
  const Mapping* stack = mappings.find(layout::stack_top - 1);
  const Address begin =
      layout::stack_top - riscv::page_of(std::min(bytes, layout::largest_stack_bytes));
  if (stack != nullptr && begin < stack->begin && mappings.is_free(begin, stack->begin))
    process.map({.begin = begin,
                 .end = stack->begin,
                 .protection = stack->protection,
                 .label = stack->label});
}

std::int64_t sys_prlimit(Task& task, const Arguments& arguments) {
  LinuxProcess& process = task.process();
  process.task_named_by(task, arguments[0]);
  require_or(EINVAL, arguments[1] < process.limits.size());
  ResourceLimit& limit = process.limits[arguments[1]];
  const ResourceLimit old = limit;
  if (arguments[2] != 0) {
    const auto wish = task.memory().get<ResourceLimit>(arguments[2]);
    require_or(EINVAL, wish.soft <= wish.hard);
    require_or(EPERM, wish.hard <= old.hard);
    limit = wish;
    if (arguments[1] == RLIMIT_STACK) grow_main_stack(process, wish.soft);
  }
  if (arguments[3] != 0) task.memory().put(arguments[3], old);
  return 0;
}

std::int64_t sys_getrlimit(Task& task, const Arguments& arguments) {
  return sys_prlimit(task, {0, arguments[0], 0, arguments[1]});
}

std::int64_t sys_setrlimit(Task& task, const Arguments& arguments) {
  return sys_prlimit(task, {0, arguments[0], arguments[1], 0});
}

}  // namespace

std::span<const SystemCall> identity_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {143, "setregid", "dd", sys_setid<2>},
      {144, "setgid", "d", sys_setid<1>},
      {145, "setreuid", "dd", sys_setid<2>},
      {146, "setuid", "d", sys_setid<1>},
      {147, "setresuid", "ddd", sys_setid<3>},
      {148, "getresuid", "xxx", sys_getresid},
      {149, "setresgid", "ddd", sys_setid<3>},
      {150, "getresgid", "xxx", sys_getresid},
      {155, "getpgid", "d", sys_constant<LinuxProcess::pid>},
      {156, "getsid", "d", sys_constant<LinuxProcess::pid>},
      {158, "getgroups", "dx", sys_constant<0>},
      {160, "uname", "x", sys_uname},
      {163, "getrlimit", "dx", sys_getrlimit},
      {164, "setrlimit", "dx", sys_setrlimit},
      {167, "prctl", "dx", sys_prctl},
      {172, "getpid", "", sys_constant<LinuxProcess::pid>},
      {173, "getppid", "", sys_constant<1>},
      {174, "getuid", "", sys_constant<program_owner>},
      {175, "geteuid", "", sys_constant<program_owner>},
      {176, "getgid", "", sys_constant<program_owner>},
      {177, "getegid", "", sys_constant<program_owner>},
      {178, "gettid", "", sys_gettid},
      {179, "sysinfo", "x", sys_sysinfo},
      {258, "riscv_hwprobe", "xddxx", sys_hwprobe},
      {261, "prlimit64", "ddxx", sys_prlimit},
      {278, "getrandom", "xdx", sys_getrandom},
  });
  return rows;
}

}  // namespace subutai::guest
