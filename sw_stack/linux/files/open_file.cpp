#include "sw_stack/linux/files/open_file.hpp"

#include "sw_stack/linux/files/user_buffer.hpp"

namespace subutai::guest::vfs {
namespace {

class RegularFile final : public OpenFile {
 public:
  RegularFile(Node& node, std::uint32_t flags, std::shared_ptr<Content> content)
      : OpenFile(node, flags), content_(std::move(content)) {}
  explicit RegularFile(std::shared_ptr<Content> content)
      : OpenFile(Kind::Regular, o_read_write), content_(std::move(content)) {
    node().content = content_;
    node().removed = true;
  }

  void read(Task& /*task*/, UserBuffer& to, std::uint64_t& offset) override {
    while (to.remaining() > 0 && offset < content_->size()) {
      const std::span<std::byte> piece = to.next_piece(content_->size() - offset);
      content_->read_at(offset, piece);
      to.fill(piece);
      offset += piece.size();
    }
  }
  void write(Task& /*task*/, UserBuffer& from, std::uint64_t& offset) override {
    if (flags() & o_append) offset = content_->size();
    while (from.remaining() > 0) {
      from.drain(transfer_bytes, [&](auto piece) {
        content_->write_at(offset, piece);
        offset += piece.size();
      });
    }
  }
  std::shared_ptr<Content> content() const override { return content_; }
  std::uint64_t bytes_waiting() const override {
    return content_->size() - std::min(position, content_->size());
  }

 private:
  std::shared_ptr<Content> content_;
};

class TextFile final : public OpenFile {
 public:
  TextFile(Node& node, std::uint32_t flags, std::string text)
      : OpenFile(node, flags), text_(std::move(text)) {}

  void read(Task& /*task*/, UserBuffer& to, std::uint64_t& offset) override {
    if (offset >= text_.size()) return;
    const std::string_view part = std::string_view(text_).substr(offset, to.remaining());
    to.fill(std::as_bytes(std::span(part)));
    offset += part.size();
  }

 private:
  std::string text_;
};

class DeviceFile final : public OpenFile {
 public:
  DeviceFile(Node& node, std::uint32_t flags, std::function<void(std::span<std::byte>)> source)
      : OpenFile(node, flags), source_(std::move(source)) {}

  void read(Task& /*task*/, UserBuffer& to, std::uint64_t& /*offset*/) override {
    while (source_ && to.remaining() > 0) {
      const std::span<std::byte> piece = to.next_piece();
      source_(piece);
      to.fill(piece);
    }
  }
  void write(Task& /*task*/, UserBuffer& from, std::uint64_t& /*offset*/) override {
    while (from.remaining() > 0) from.drain(transfer_bytes, [](auto /*piece*/) {});
  }

 private:
  std::function<void(std::span<std::byte>)> source_;
};

}  // namespace

std::shared_ptr<OpenFile> open_regular(Node& node, std::uint32_t flags,
                                       std::shared_ptr<Content> content) {
  return std::make_shared<RegularFile>(node, flags, std::move(content));
}

std::shared_ptr<OpenFile> open_nameless(std::shared_ptr<Content> content) {
  return std::make_shared<RegularFile>(std::move(content));
}

std::shared_ptr<OpenFile> open_text(Node& node, std::uint32_t flags, std::string text) {
  return std::make_shared<TextFile>(node, flags, std::move(text));
}

std::shared_ptr<OpenFile> open_device(Node& node, std::uint32_t flags,
                                      std::function<void(std::span<std::byte>)> source) {
  return std::make_shared<DeviceFile>(node, flags, std::move(source));
}

}  // namespace subutai::guest::vfs
