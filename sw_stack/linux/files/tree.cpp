#include "sw_stack/linux/files/tree.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "sw_stack/linux/files/sha256.hpp"

namespace subutai::guest::vfs {
namespace {

constexpr std::size_t most_charged_bytes = std::size_t{512} << 20;

void learn_from_host(Node& node, const struct stat& status, const std::string& path) {
  if (S_ISREG(status.st_mode)) {
    node.closed_size = static_cast<std::uint64_t>(status.st_size);
    node.finding = fmt::format("size:{}", node.closed_size);
  } else if (S_ISDIR(status.st_mode)) {
    node.all_entries_known = false;
    node.finding = "folder";
  } else if (S_ISLNK(status.st_mode)) {
    std::error_code ignored;
    node.target = std::filesystem::read_symlink(path, ignored);
    node.finding = "link:" + node.target;
  } else {
    node.finding = "other";
  }
}

Kind kind_on_host(const struct stat& status) {
  if (S_ISREG(status.st_mode)) return Kind::Regular;
  if (S_ISDIR(status.st_mode)) return Kind::Folder;
  return S_ISLNK(status.st_mode) ? Kind::Link : Kind::Other;
}

/// Each name, with a mark for a folder or a link.
std::map<std::string, std::string_view> names_on_host(const std::string& folder) {
  std::map<std::string, std::string_view> names;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      // The drafts of the simulator's own results have its process id in their names.
      if (name.starts_with(".subutai-") && name.ends_with(".part")) continue;
      std::string_view& mark = names[name];
      if (entry.is_symlink())
        mark = "@";
      else if (entry.is_directory())
        mark = "/";
    }
  } catch (const std::filesystem::filesystem_error& error) {
    refuse(error.code().value());
  }
  return names;
}

void require_changeable(const Node& folder) {
  require(!folder.read_only, EROFS);
  require(!folder.removed, ENOENT);
}

void mark_removed(Node& node) {
  node.parent->entries[node.name] = nullptr;
  node.removed = true;
  node.private_content.reset();
}

}  // namespace

std::string join(const std::string& folder, std::string_view name) {
  return fmt::format("{}/{}", folder == "/" ? "" : folder, name);
}

std::string path_of(const Node& node) {
  std::string path;
  for (const Node* at = &node; at->parent != nullptr; at = at->parent) {
    path.insert(0, "/" + at->name);
    require(path.size() <= longest_path, ENAMETOOLONG);
  }
  return path.empty() ? "/" : path;
}

Node& Tree::add_root(const std::string& origin, bool read_only) {
  return nodes_.emplace_back(Node{.kind = Kind::Folder,
                                  .permissions = 0755,
                                  .read_only = read_only,
                                  .origin = origin,
                                  .finding = "folder",
                                  .all_entries_known = origin.empty()});
}

Node& Tree::add(Node& folder, const std::string& name, Kind kind) {
  charge(sizeof(Node) + 2 * name.size());
  Node& node = nodes_.emplace_back(
      Node{.kind = kind, .read_only = folder.read_only, .parent = &folder, .name = name});
  if (kind == Kind::Folder) node.permissions = 0755;
  if (kind == Kind::Link) node.permissions = 0777;
  folder.entries[name] = &node;
  return node;
}

void Tree::charge(std::size_t bytes) {
  require(charged_bytes_ + bytes <= most_charged_bytes, ENOMEM);
  charged_bytes_ += bytes;
}

Node* Tree::find(Node& folder, const std::string& name) {
  if (const auto known = folder.entries.find(name); known != folder.entries.end())
    return known->second;
  if (folder.all_entries_known) return nullptr;
  const std::string path = join(host_path(folder), name);
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) {
    require(errno == ENOENT || errno == ENOTDIR, errno);
    return nullptr;
  }
  charge(path.size());
  Node& node = add(folder, name, kind_on_host(status));
  node.origin = join(folder.origin, name);
  learn_from_host(node, status, path);
  return &node;
}

void Tree::list(Node& folder) {
  if (folder.all_entries_known) return;
  Sha256 digest;
  for (const auto& [name, mark] : names_on_host(host_path(folder))) {
    const std::string line = name + std::string(mark) + '\0';
    digest.add(std::as_bytes(std::span(line)));
    find(folder, name);
  }
  folder.all_entries_known = true;
  folder.finding = "list:" + digest.hex();
}

std::string Tree::host_path(const Node& node) const {
  if (node.read_only) return node.origin;
  if (is_private()) return node.written ? "" : node.origin;
  return node.removed ? "" : path_of(node);
}

std::uint64_t Tree::inode_of(Node& node) {
  if (node.inode == 0) node.inode = ++last_inode_;
  return node.inode;
}

std::uint64_t Tree::size_of(const Node& node) const {
  if (node.kind == Kind::Folder) return 4096;
  if (node.kind == Kind::Link) return node.target.size();
  if (const auto content = node.content.lock()) return content->size();
  struct stat status{};
  if (node.written && ::lstat(host_path(node).c_str(), &status) == 0)
    return static_cast<std::uint64_t>(status.st_size);
  return node.closed_size;
}

std::shared_ptr<Content> Tree::open(Node& file, bool for_writing) {
  require(!for_writing || !file.read_only, EROFS);
  const bool writes_to_host = for_writing && !is_private();
  std::shared_ptr<Content> content = file.content.lock();
  if (!content || writes_to_host) {
    if (!content) content = std::make_shared<Content>(spool_);
    content->attach(host_path(file), writes_to_host ? O_RDWR : O_RDONLY);
    file.content = content;
  }
  if (for_writing) {
    file.written = true;
    if (is_private()) file.private_content = content;
  }
  return content;
}

void Tree::hash_original(Node& file) {
  if (file.hashed || file.written) return;
  file.finding = open(file, false)->hash();
  file.hashed = true;
}

Node& Tree::create(Node& folder, const std::string& name, Kind kind, std::uint32_t permissions,
                   const std::string& target) {
  require_changeable(folder);
  charge(target.size());
  if (!is_private()) {
    // We must be able to open it again, whatever the program allows itself.
    const std::string path = join(path_of(folder), name);
    if (kind == Kind::Folder) checked(::mkdir(path.c_str(), (permissions & 0777) | 0700));
    if (kind == Kind::Link) checked(::symlink(target.c_str(), path.c_str()));
    if (kind == Kind::Regular) {
      const HostDescriptor made(path, O_CREAT | O_EXCL | O_WRONLY, (permissions & 0777) | 0600);
    }
  }
  Node& node = add(folder, name, kind);
  node.permissions = permissions;
  node.target = target;
  node.written = kind == Kind::Regular;
  if (node.written && is_private())
    node.content = node.private_content = std::make_shared<Content>(spool_);
  return node;
}

void Tree::remove(Node& node) {
  require(!node.read_only, EROFS);
  require(node.parent != nullptr, EBUSY);
  require(is_empty(node), ENOTEMPTY);
  if (!is_private()) checked(std::remove(path_of(node).c_str()));
  mark_removed(node);
}

void Tree::rename(Node& node, Node& folder, const std::string& name) {
  require(!node.read_only, EROFS);
  require_changeable(folder);
  for (const Node* above = &folder; above != nullptr; above = above->parent)
    require(above != &node, EINVAL);
  Node* replaced = find(folder, name);
  if (replaced == &node) return;
  if (replaced != nullptr) {
    require(node.kind != Kind::Folder || replaced->kind == Kind::Folder, ENOTDIR);
    require(node.kind == Kind::Folder || replaced->kind != Kind::Folder, EISDIR);
    require(is_empty(*replaced), ENOTEMPTY);
  }
  charge(sizeof(Node) + name.size());
  if (!is_private()) checked(::rename(path_of(node).c_str(), join(path_of(folder), name).c_str()));
  if (replaced != nullptr) mark_removed(*replaced);
  node.parent->entries[node.name] = nullptr;
  node.parent = &folder;
  node.name = name;
  folder.entries[name] = &node;
}

void Tree::set_permissions(Node& node, std::uint32_t permissions) const {
  require(!node.read_only, EROFS);
  struct stat status{};
  const std::string path = is_private() || node.parent == nullptr ? "" : host_path(node);
  if (!path.empty() && ::lstat(path.c_str(), &status) == 0) {
    // Other users never gain access on the host. A program that copies the made-up permissions of
    // a secret file to its output would otherwise publish it.
    const std::uint32_t open_to_others = status.st_mode & 0077;
    const std::uint32_t allowed = 0700 | open_to_others | (open_to_others & 0044) >> 2;
    const std::uint32_t needed = node.kind == Kind::Folder ? 0700 : 0400;
    checked(::chmod(path.c_str(), (permissions & allowed) | needed));
  }
  node.permissions = permissions;
}

bool Tree::is_empty(Node& folder) {
  list(folder);
  return std::ranges::none_of(folder.entries, [](const auto& entry) { return entry.second; });
}

}  // namespace subutai::guest::vfs
