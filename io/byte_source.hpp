#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

namespace subutai::io {

/// A stream of bytes that is read in pieces. Decompression and decoding each wrap another source.
class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  /// Fills the buffer, unless the stream ends first. Returns the number of bytes.
  virtual std::size_t read(char* buffer, std::size_t size) = 0;
};

/// The bytes of a file or a pipe. This and the source's read() throw InputError.
std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& path);

/// Bytes in memory, which must outlive the source.
class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes = {}) : unread_(bytes) {}

  std::string_view unread() const { return unread_; }
  void reset(std::string_view bytes) { unread_ = bytes; }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = unread_.copy(buffer, size);
    unread_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view unread_;
};

/// Shows a stream's first bytes without consuming them. It buffers them, as a pipe cannot seek.
class PeekableSource final : public ByteSource {
 public:
  explicit PeekableSource(std::unique_ptr<ByteSource> source)
      : source_(std::move(source)),
        head_({bytes_.data(), source_->read(bytes_.data(), bytes_.size())}) {}

  std::string_view head() const { return head_.unread(); }

  /// Consumes `prefix` if the stream starts with it, and returns whether it did.
  bool skip(std::string_view prefix) {
    if (!head().starts_with(prefix)) return false;
    head_.reset(head().substr(prefix.size()));
    return true;
  }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = head_.read(buffer, size);
    return count + source_->read(buffer + count, size - count);
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::array<char, 8> bytes_{};
  MemorySource head_;
};

}  // namespace subutai::io
