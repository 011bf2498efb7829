// The calls that make, rename and remove names, and those on the working folder.

#include <utility>

#include "sw_stack/linux/files/calls.hpp"

namespace subutai::guest::vfs {
namespace {

std::int64_t sys_getcwd(Task& task, const Arguments& a) {
  const Place& folder = view_of(task).working_folder;
  require(!folder.existing().removed, ENOENT);
  const std::span text(folder.path.c_str(), folder.path.size() + 1);
  require(text.size() <= a[1], ERANGE);
  task.memory().write(a[0], std::as_bytes(text));
  return std::ssize(text);
}

std::int64_t change_folder(const Task& task, const std::optional<Place>& place) {
  require(place && place->existing().kind == Kind::Folder, ENOTDIR);
  view_of(task).working_folder = *place;
  return 0;
}

std::int64_t sys_chdir(Task& task, const Arguments& a) {
  return change_folder(task, look_up(task, at_working_folder, a[0], true).place);
}

std::int64_t sys_fchdir(Task& task, const Arguments& a) {
  return change_folder(task, file_of(task, a[0])->place);
}

std::int64_t sys_umask(Task& task, const Arguments& a) {
  return std::exchange(view_of(task).umask, as_flags(a[0]) & 0777);
}

std::int64_t make_entry(View& view, const Lookup& entry, Kind kind, std::uint32_t permissions,
                        const std::string& target = {}) {
  require(entry.place.node() == nullptr, EEXIST);
  view.tree.create(view.paths.folder_to_change(entry), entry.name, kind, permissions, target);
  return 0;
}

std::int64_t sys_mkdirat(Task& task, const Arguments& a) {
  View& view = view_of(task);
  return make_entry(view, look_up(task, a[0], a[1], false), Kind::Folder,
                    as_flags(a[2]) & 01777 & ~view.umask);
}

std::int64_t sys_symlinkat(Task& task, const Arguments& a) {
  const std::string target = task.memory().read_string(a[0]);
  require(!target.empty(), ENOENT);
  return make_entry(view_of(task), look_up(task, a[1], a[2], false), Kind::Link, 0777, target);
}

// This is Linux's answer on a file system without hard links.
std::int64_t sys_linkat(Task& task, const Arguments& a) {
  look_up(task, a[0], a[1], false).place.existing();
  return -EPERM;
}

std::int64_t sys_readlinkat(Task& task, const Arguments& a) {
  require(as_int(a[3]) > 0, EINVAL);
  const Node& link = look_up(task, a[0], a[1], false).place.existing();
  require(link.kind == Kind::Link, EINVAL);
  const std::string_view text = std::string_view(link.target).substr(0, as_flags(a[3]));
  task.memory().write(a[2], std::as_bytes(std::span(text)));
  return std::ssize(text);
}

std::int64_t sys_unlinkat(Task& task, const Arguments& a) {
  require((as_flags(a[2]) & ~at_remove_folder) == 0, EINVAL);
  View& view = view_of(task);
  const Lookup entry = look_up(task, a[0], a[1], false);
  Node& node = entry.place.existing();
  if (a[2] & at_remove_folder)
    require(node.kind == Kind::Folder, ENOTDIR);
  else
    require(node.kind != Kind::Folder, EISDIR);
  require(!entry.name.empty(), EINVAL);
  view.paths.folder_to_change(entry);
  view.tree.remove(node);
  return 0;
}

std::int64_t sys_renameat2(Task& task, const Arguments& a) {
  constexpr std::uint32_t no_replace = 1;
  require((as_flags(a[4]) & ~no_replace) == 0, EINVAL);
  View& view = view_of(task);
  const Lookup from = look_up(task, a[0], a[1], false);
  const Lookup to = look_up(task, a[2], a[3], false);
  Node& node = from.place.existing();
  require(!(a[4] & no_replace) || to.place.node() == nullptr, EEXIST);
  require(!to.wants_folder || node.kind == Kind::Folder, ENOTDIR);
  view.paths.folder_to_change(from);
  Node& folder = view.paths.folder_to_change(to);
  if (node.kind == Kind::Regular) view.tree.hash_original(node);  // Its bytes become an output.
  view.tree.rename(node, folder, to.name);
  return 0;
}

}  // namespace

std::span<const SystemCall> path_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {17, "getcwd", "xd", sys_getcwd},
      {34, "mkdirat", "dsx", sys_mkdirat},
      {35, "unlinkat", "dsx", sys_unlinkat},
      {36, "symlinkat", "sds", sys_symlinkat},
      {37, "linkat", "dsdsx", sys_linkat},
      {49, "chdir", "s", sys_chdir},
      {50, "fchdir", "d", sys_fchdir},
      {78, "readlinkat", "dsxd", sys_readlinkat},
      {166, "umask", "x", sys_umask},
      {276, "renameat2", "dsdsx", sys_renameat2},
  });
  return rows;
}

}  // namespace subutai::guest::vfs
