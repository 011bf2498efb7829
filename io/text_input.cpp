#include "io/text_input.hpp"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include "io/decompression.hpp"
#include "sim/errors.hpp"

namespace subutai::io {
namespace {

using namespace std::string_view_literals;

/// Converts UTF-16, which a Windows shell writes when output is redirected, to UTF-8.
class Utf16Source final : public ByteSource {
 public:
  Utf16Source(std::unique_ptr<ByteSource> source, std::string name, const char* encoding)
      : source_(std::move(source)),
        name_(std::move(name)),
        converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      throw Failure("{}: cannot convert from {}: {}", name_, encoding, std::strerror(errno));
  }
  ~Utf16Source() override { iconv_close(converter_); }

  std::size_t read(char* buffer, std::size_t size) override {
    std::size_t filled = 0;
    while (filled < size && (!converted_.unread().empty() || convert_more()))
      filled += converted_.read(buffer + filled, size - filled);
    return filled;
  }

 private:
  /// Returns false at the end of the stream.
  bool convert_more() {
    utf16_bytes_ += source_->read(utf16_.data() + utf16_bytes_, utf16_.size() - utf16_bytes_);
    if (utf16_bytes_ == 0) return false;
    char* from = utf16_.data();
    char* to = utf8_.data();
    std::size_t room = utf8_.size();
    // iconv stops before a character that is invalid or cut off. That one starts the next piece,
    // and is an error only if it cannot be converted there either.
    iconv(converter_, &from, &utf16_bytes_, &to, &room);
    if (to == utf8_.data()) {
      throw InputError("{}: the file starts as UTF-16 but does not stay so; save it as UTF-8",
                       name_);
    }
    std::memmove(utf16_.data(), from, utf16_bytes_);
    converted_.reset({utf8_.data(), to});
    return true;
  }

  std::unique_ptr<ByteSource> source_;
  std::string name_;
  iconv_t converter_;
  std::array<char, 1 << 13> utf16_{};
  std::size_t utf16_bytes_ = 0;
  std::array<char, 1 << 14> utf8_{};
  MemorySource converted_;
};

/// Consumes the byte-order mark, if any. Returns iconv's name for the encoding, or null for UTF-8.
const char* read_encoding(PeekableSource& input, const std::string& name) {
  const std::string_view head = input.head();
  if (head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv))
    throw InputError("{}: the file is UTF-32; save it as UTF-8", name);
  if (input.skip("\xef\xbb\xbf") || head.size() < 4) return nullptr;
  // UTF-16 is also accepted without a mark: our files start with ASCII, whose high bytes are zero.
  const auto high_byte_is = [&](int at) {
    return head[at] == 0 && head[at + 2] == 0 && head[1 - at] != 0;
  };
  if (input.skip("\xfe\xff") || high_byte_is(0)) return "UTF-16BE";
  if (input.skip("\xff\xfe") || high_byte_is(1)) return "UTF-16LE";
  return nullptr;
}

std::unique_ptr<ByteSource> as_text(std::unique_ptr<ByteSource> bytes, const std::string& name) {
  auto input = std::make_unique<PeekableSource>(decompressed(std::move(bytes), name));
  const char* const encoding = read_encoding(*input, name);
  if (encoding == nullptr) return input;
  return std::make_unique<Utf16Source>(std::move(input), name, encoding);
}

}  // namespace

std::unique_ptr<ByteSource> open_text(const std::filesystem::path& path) {
  return as_text(open_bytes(path), path.string());
}

std::unique_ptr<ByteSource> open_text(std::string_view bytes, const std::string& name) {
  return as_text(std::make_unique<MemorySource>(bytes), name);
}

}  // namespace subutai::io
