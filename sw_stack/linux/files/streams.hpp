#pragma once

#include "sw_stack/linux/files/open_file.hpp"
#include "sw_stack/linux/files/sha256.hpp"

// Standard input, output and error. Each looks like a pipe that is always ready, whatever the host
// has there, since a C library buffers files, pipes and terminals differently.
namespace subutai::guest::vfs {

class InputStream final : public OpenFile {
 public:
  explicit InputStream(const Invocation& invocation);

  void read(Task& task, UserBuffer& to, std::uint64_t& offset) override;
  std::uint32_t events() const override { return poll_in; }

  bool was_read() const { return was_read_; }
  /// Of the bytes that were read.
  std::string hash() const { return digest_.hex(); }

 private:
  /// Fills `to` unless the input ends.
  std::size_t take(std::span<std::byte> to);

  const Invocation& invocation_;
  /// In a regular file. The host's own offset must stay, since other runs share it.
  std::optional<std::uint64_t> host_offset_;
  Sha256 digest_;
  bool was_read_ = false;
  bool ended_ = false;  // A terminal would give more after its end.
};

class OutputStream final : public OpenFile {
 public:
  explicit OutputStream(int host_descriptor)
      : OpenFile(Kind::Pipe, o_write_only), host_descriptor_(host_descriptor) {}

  void write(Task& task, UserBuffer& from, std::uint64_t& offset) override;
  std::uint32_t events() const override { return poll_out; }

  std::string hash() const { return digest_.hex(); }

 private:
  int host_descriptor_;
  Sha256 digest_;
};

}  // namespace subutai::guest::vfs
