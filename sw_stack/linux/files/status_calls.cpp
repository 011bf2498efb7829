// The calls that read and set what a file has besides its bytes.

#include <ctime>

#include "sw_stack/linux/files/calls.hpp"
#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest::vfs {
namespace {

constexpr std::uint32_t shown_block_bytes = 4096;

/// What a descriptor, a path and the AT_ flags name together.
Node& node_at(const Task& task, std::uint64_t folder, Address path, std::uint64_t flags) {
  View& view = view_of(task);
  const bool may_be_empty = (flags & at_empty_path) != 0;
  const std::string text = may_be_empty && path == 0 ? "" : task.memory().read_string(path);
  if (!text.empty() || !may_be_empty)
    return view.look_up(as_int(folder), text, !(flags & at_no_follow)).place.existing();
  return as_int(folder) == at_working_folder ? view.working_folder.existing()
                                             : file_of(task, folder)->node();
}

Stat status_of(const Task& task, Node& node) {
  Tree& tree = view_of(task).tree;
  const std::uint64_t size = tree.size_of(node);
  return {.device = 1,
          .inode = tree.inode_of(node),
          .mode = static_cast<std::uint32_t>(node.kind) << 12 | node.permissions,
          .links = node.removed ? 0U : 1U,
          .user = program_owner,
          .group = program_owner,
          .size = size,
          .block_size = shown_block_bytes,
          .blocks = (size + shown_block_bytes - 1) / shown_block_bytes * (shown_block_bytes / 512),
          .accessed = node.accessed,
          .modified = node.modified,
          .changed = file_time};
}

std::int64_t sys_fstat(Task& task, const Arguments& a) {
  task.memory().put(a[1], status_of(task, file_of(task, a[0])->node()));
  return 0;
}

std::int64_t sys_newfstatat(Task& task, const Arguments& a) {
  task.memory().put(a[2], status_of(task, node_at(task, a[0], a[1], a[3])));
  return 0;
}

std::int64_t sys_statx(Task& task, const Arguments& a) {
  const Stat status = status_of(task, node_at(task, a[0], a[1], a[2]));
  task.memory().put(a[4], Statx{.mask = 0xfff,  // All of `stat`, and the time of birth.
                                .block_size = shown_block_bytes,
                                .links = status.links,
                                .user = status.user,
                                .group = status.group,
                                .mode = status.mode,
                                .inode = status.inode,
                                .size = status.size,
                                .blocks = status.blocks,
                                .accessed = status.accessed,
                                .born = file_time,
                                .changed = status.changed,
                                .modified = status.modified,
                                .device_minor = 1});
  return 0;
}

/// Every file lies on the same half-empty tmpfs of 1 TiB.
std::int64_t put_file_system(const Task& task, Address to) {
  constexpr std::uint64_t count = 1 << 28;
  task.memory().put(to, Statfs{.type = 0x01021994,
                               .block_size = shown_block_bytes,
                               .blocks = count,
                               .free_blocks = count / 2,
                               .available_blocks = count / 2,
                               .inodes = count,
                               .free_inodes = count / 2,
                               .longest_name = longest_name,
                               .fragment_size = shown_block_bytes,
                               .flags = 0x20});  // ST_VALID
  return 0;
}

std::int64_t sys_statfs(Task& task, const Arguments& a) {
  node_at(task, at_working_folder, a[0], 0);
  return put_file_system(task, a[1]);
}

std::int64_t sys_fstatfs(Task& task, const Arguments& a) {
  file_of(task, a[0]);
  return put_file_system(task, a[1]);
}

std::int64_t sys_faccessat2(Task& task, const Arguments& a) {
  constexpr std::uint32_t to_write = 2;
  const std::uint32_t wanted = as_flags(a[2]);
  require(wanted <= 7, EINVAL);
  const Node& node = node_at(task, a[0], a[1], a[3]);
  require((wanted & ~(node.permissions >> 6)) == 0, EACCES);
  require(!(wanted & to_write) || !node.read_only || node.open, EROFS);
  return 0;
}

std::int64_t sys_faccessat(Task& task, const Arguments& a) {
  return sys_faccessat2(task, {a[0], a[1], a[2]});
}

std::int64_t sys_fchmod(Task& task, const Arguments& a) {
  view_of(task).tree.set_permissions(file_of(task, a[0])->node(), as_flags(a[1]) & 07777);
  return 0;
}

std::int64_t sys_fchmodat(Task& task, const Arguments& a) {
  view_of(task).tree.set_permissions(node_at(task, a[0], a[1], 0), as_flags(a[2]) & 07777);
  return 0;
}

/// The one user owns everything, and may not give it away.
std::int64_t keep_owner(std::uint64_t user, std::uint64_t group) {
  for (const std::uint64_t id : {user, group})
    require(as_int(id) == -1 || as_flags(id) == program_owner, EPERM);
  return 0;
}

std::int64_t sys_fchown(Task& task, const Arguments& a) {
  file_of(task, a[0]);
  return keep_owner(a[1], a[2]);
}

std::int64_t sys_fchownat(Task& task, const Arguments& a) {
  node_at(task, a[0], a[1], a[4]);
  return keep_owner(a[2], a[3]);
}

// The host's file keeps its true times, since the program's are made up.
std::int64_t sys_utimensat(Task& task, const Arguments& a) {
  constexpr std::int64_t time_now = (1 << 30) - 1;
  constexpr std::int64_t time_kept = (1 << 30) - 2;
  constexpr std::int64_t second = 1'000'000'000;
  using Times = std::array<Timespec, 2>;
  const Times times =
      a[2] == 0 ? Times{{{0, time_now}, {0, time_now}}} : task.memory().get<Times>(a[2]);
  Node& node = a[1] == 0 ? file_of(task, a[0])->node() : node_at(task, a[0], a[1], a[3]);
  require(!node.read_only, EROFS);
  const std::int64_t now = task.process().nanoseconds_on(CLOCK_REALTIME);
  const auto chosen = [&](const Timespec& given, const Timespec& old) {
    if (given.nanoseconds == time_kept) return old;
    if (given.nanoseconds == time_now) return Timespec{now / second, now % second};
    require(given.nanoseconds >= 0 && given.nanoseconds < second, EINVAL);
    return given;
  };
  const Timespec accessed = chosen(times[0], node.accessed);
  node.modified = chosen(times[1], node.modified);
  node.accessed = accessed;
  return 0;
}

}  // namespace

std::span<const SystemCall> status_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {43, "statfs", "sx", sys_statfs},
      {44, "fstatfs", "dx", sys_fstatfs},
      {48, "faccessat", "dsx", sys_faccessat},
      {52, "fchmod", "dx", sys_fchmod},
      {53, "fchmodat", "dsx", sys_fchmodat},
      {54, "fchownat", "dsddx", sys_fchownat},
      {55, "fchown", "ddd", sys_fchown},
      {79, "newfstatat", "dsxx", sys_newfstatat},
      {80, "fstat", "dx", sys_fstat},
      {88, "utimensat", "dsxx", sys_utimensat},
      {291, "statx", "dsxxx", sys_statx},
      {439, "faccessat2", "dsxx", sys_faccessat2},
  });
  return rows;
}

}  // namespace subutai::guest::vfs
