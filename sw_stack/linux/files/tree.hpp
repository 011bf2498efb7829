#pragma once

#include <deque>

#include "sw_stack/linux/files/node.hpp"

namespace subutai::guest::vfs {

std::string join(const std::string& folder, std::string_view name);
/// From the root of its tree, as it is named now.
std::string path_of(const Node& node);

/// Mirrors the host's files as the program comes to them, and takes its changes. A private view
/// differs only in that it does not repeat the changes on the host, so a program cannot tell.
class Tree {
 public:
  /// With a spool, the view is private.
  explicit Tree(std::shared_ptr<Spool> spool) : spool_(std::move(spool)) {}

  bool is_private() const { return spool_ != nullptr; }
  /// Without an origin, it starts empty.
  Node& add_root(const std::string& origin, bool read_only);
  /// Leaves the host alone.
  Node& add(Node& folder, const std::string& name, Kind kind);
  /// Counts memory that is kept for good, and refuses with ENOMEM when it is too much.
  void charge(std::size_t bytes);

  Node* find(Node& folder, const std::string& name);
  /// Completes `folder.entries`.
  void list(Node& folder);
  /// Empty unless the host has the file as the program sees it.
  std::string host_path(const Node& node) const;
  std::uint64_t inode_of(Node& node);
  std::uint64_t size_of(const Node& node) const;

  std::shared_ptr<Content> open(Node& file, bool for_writing);
  /// Makes the file's finding its hash. That must come before the first change to its bytes.
  void hash_original(Node& file);

  Node& create(Node& folder, const std::string& name, Kind kind, std::uint32_t permissions,
               const std::string& target = {});
  void remove(Node& node);
  /// Replaces what has that name.
  void rename(Node& node, Node& folder, const std::string& name);
  void set_permissions(Node& node, std::uint32_t permissions) const;

 private:
  bool is_empty(Node& folder);

  std::shared_ptr<Spool> spool_;
  std::deque<Node> nodes_;  // None is ever freed, so a pointer to one stays good.
  std::uint64_t last_inode_ = 1;
  std::size_t charged_bytes_ = 0;
};

}  // namespace subutai::guest::vfs
