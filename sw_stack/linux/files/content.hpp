#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sw_stack/linux/files/host_io.hpp"

namespace subutai::guest::vfs {

/// No file grows beyond this, since even its holes must be hashed at the end.
inline constexpr std::uint64_t largest_file_bytes = std::uint64_t{16} << 30;

/// The blocks that a program has written in its private view. They lie in one temporary file, so
/// they take none of the simulator's memory and only one of its descriptors.
class Spool {
 public:
  static constexpr std::uint64_t block_bytes = 16 * 1024;

  explicit Spool(std::uint64_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  /// The offset of an unused block. If there is none, it refuses with EDQUOT.
  std::uint64_t take();
  void give_back(std::uint64_t block) { free_.push_back(block); }
  int descriptor() const { return file_->get(); }

 private:
  std::uint64_t capacity_bytes_;
  std::uint64_t end_ = 0;
  std::vector<std::uint64_t> free_;
  std::optional<HostDescriptor> file_;
};

/// The bytes of a regular file: those of a host file, under the blocks that were written privately.
class Content {
 public:
  /// It starts empty. With a spool, the host's file is never changed.
  explicit Content(std::shared_ptr<Spool> spool) : spool_(std::move(spool)) {}
  Content(const Content&) = delete;
  Content& operator=(const Content&) = delete;
  ~Content();

  /// Puts a host file beneath it, or the same one again with other flags.
  void attach(const std::string& host_path, int flags, std::uint32_t mode = 0);

  bool is_private() const { return spool_ != nullptr; }
  std::uint64_t size() const { return size_; }
  std::size_t read_at(std::uint64_t offset, std::span<std::byte> to) const;
  void write_at(std::uint64_t offset, std::span<const std::byte> from);
  void resize(std::uint64_t size);
  std::string hash() const;

 private:
  void read_from_host(std::uint64_t offset, std::span<std::byte> to) const;
  /// The block's place in the spool. It is copied there first, if need be.
  std::uint64_t own_block(std::uint64_t number);
  void cut_private_blocks(std::uint64_t size);

  std::shared_ptr<Spool> spool_;
  std::unique_ptr<HostDescriptor> host_;
  std::uint64_t host_size_ = 0;  // How much of the host's file still shows. Zeros follow it.
  std::uint64_t size_ = 0;
  std::map<std::uint64_t, std::uint64_t> blocks_;
};

}  // namespace subutai::guest::vfs
