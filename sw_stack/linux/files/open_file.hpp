#pragma once

#include "sw_stack/linux/files/paths.hpp"

namespace subutai::guest {
class Task;
}

namespace subutai::guest::vfs {

class UserBuffer;

/// What a descriptor refers to, and shares with its duplicates. By itself it is what O_PATH opens.
class OpenFile {
 public:
  OpenFile(Node& node, std::uint32_t flags) : node_(node), flags_(flags) {}
  /// It has a nameless node of its own.
  OpenFile(Kind kind, std::uint32_t flags)
      : own_node_(std::make_unique<Node>(Node{.kind = kind, .permissions = 0600})),
        node_(*own_node_),
        flags_(flags) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  virtual ~OpenFile() = default;

  Node& node() const { return node_; }
  std::uint32_t flags() const { return flags_; }
  /// Only O_APPEND and O_NONBLOCK can change.
  void set_flags(std::uint32_t flags) {
    constexpr std::uint32_t changeable = o_append | o_nonblock;
    flags_ = (flags_ & ~changeable) | (flags & changeable);
  }
  bool readable() const { return !(flags_ & o_path) && (flags_ & o_access_mode) != o_write_only; }
  bool writable() const { return !(flags_ & o_path) && (flags_ & o_access_mode) != o_read_only; }

  // These move `offset` on, if the file has offsets. The buffer is not empty.
  virtual void read(Task& /*task*/, UserBuffer& /*to*/, std::uint64_t& /*offset*/) {
    refuse(node_.kind == Kind::Folder ? EISDIR : EINVAL);
  }
  virtual void write(Task& /*task*/, UserBuffer& /*from*/, std::uint64_t& /*offset*/) {
    refuse(EINVAL);
  }
  bool has_offsets() const { return node_.kind != Kind::Pipe && node_.kind != Kind::Anonymous; }
  /// Null unless it is a regular file with bytes of its own.
  virtual std::shared_ptr<Content> content() const { return nullptr; }

  /// The events of `poll` that hold now.
  virtual std::uint32_t events() const { return poll_in | poll_out; }
  /// Grows with each edge that epoll should report. A file that is always ready has none.
  virtual std::optional<std::uint64_t> edges() const { return {}; }
  virtual std::uint64_t bytes_waiting() const { return 0; }

  std::uint64_t position = 0;
  /// If it was opened by a path.
  std::optional<Place> place;
  std::string opened_as;

 private:
  std::unique_ptr<Node> own_node_;
  Node& node_;
  std::uint32_t flags_;
};

/// Its position counts entries.
class OpenFolder final : public OpenFile {
 public:
  using OpenFile::OpenFile;

  /// Taken at position 0, so that removing entries meanwhile does not make a reader skip others.
  std::vector<std::pair<std::string, Node*>> listing;
};

std::shared_ptr<OpenFile> open_regular(Node& node, std::uint32_t flags,
                                       std::shared_ptr<Content> content);
std::shared_ptr<OpenFile> open_nameless(std::shared_ptr<Content> content);
std::shared_ptr<OpenFile> open_text(Node& node, std::uint32_t flags, std::string text);
/// A device that swallows what is written. `source` makes what is read; without one, nothing is.
std::shared_ptr<OpenFile> open_device(Node& node, std::uint32_t flags,
                                      std::function<void(std::span<std::byte>)> source);

}  // namespace subutai::guest::vfs
