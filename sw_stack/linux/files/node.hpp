#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "sw_stack/linux/files/abi.hpp"
#include "sw_stack/linux/files/content.hpp"

namespace subutai::guest::vfs {

class OpenFile;

/// Every file shows this time, 2020-01-01, until the program sets another.
inline constexpr Timespec file_time{1'577'836'800, 0};

/// A file, folder or link as the program sees it. Only its kind and its bytes come from the host.
struct Node {
  Kind kind = Kind::Regular;
  std::uint32_t permissions = 0644;
  Timespec accessed = file_time;
  Timespec modified = file_time;
  /// Given when it is first asked for, so that it depends on the program alone.
  std::uint64_t inode = 0;
  bool read_only = false;
  bool removed = false;

  Node* parent = nullptr;
  std::string name{};
  /// Where the host had it. Empty if it is made up, or if the program made it.
  std::string origin{};
  /// As much as the program has learnt of what the host had there, in the words of FileRecord.
  std::string finding{};

  /// Of a folder, those that are known so far. Null stands for one that was removed.
  std::map<std::string, Node*> entries{};
  bool all_entries_known = true;
  /// Of a link.
  std::string target{};

  // Of a regular file. The content lives while the file is open, unless it is private.
  std::weak_ptr<Content> content{};
  std::shared_ptr<Content> private_content{};
  std::uint64_t closed_size = 0;
  bool hashed = false;
  bool written = false;

  /// Of a made-up file or device.
  std::function<std::shared_ptr<OpenFile>(Node& node, std::uint32_t flags)> open{};
};

}  // namespace subutai::guest::vfs
