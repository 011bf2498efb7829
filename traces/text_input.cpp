#include "traces/text_input.hpp"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iterator>
#include <vector>

#include "sim/errors.hpp"

namespace subutai::traces {
namespace {

using namespace std::string_view_literals;
using Source = std::unique_ptr<ByteSource>;

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::filesystem::path& path)
      : name_(path.string()), file_(std::fopen(path.c_str(), "rbe")) {
    if (file_ == nullptr) fail();
  }
  ~FileSource() override { std::fclose(file_); }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = std::fread(buffer, 1, size, file_);
    if (std::ferror(file_) != 0) fail();
    return count;
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError("cannot read {}: {}", name_, std::strerror(errno));
  }

  std::string name_;
  std::FILE* file_;
};

std::size_t move_bytes(std::string_view& from, char* buffer, std::size_t size) {
  const std::size_t count = from.copy(buffer, size);
  from.remove_prefix(count);
  return count;
}

class MemorySource final : public ByteSource {
 public:
  explicit MemorySource(std::string_view bytes) : bytes_(bytes) {}
  std::size_t read(char* buffer, std::size_t size) override {
    return move_bytes(bytes_, buffer, size);
  }

 private:
  std::string_view bytes_;
};

/// Shows a stream's first bytes without seeking, which a pipe cannot do.
class Preview final : public ByteSource {
 public:
  explicit Preview(Source source)
      : source_(std::move(source)),
        head_(bytes_.data(), source_->read(bytes_.data(), bytes_.size())) {}

  std::string_view head() const { return head_; }

  bool skip(std::string_view prefix) {
    if (!head_.starts_with(prefix)) return false;
    head_.remove_prefix(prefix.size());
    return true;
  }

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = move_bytes(head_, buffer, size);
    return count + source_->read(buffer + count, size - count);
  }

 private:
  Source source_;
  std::array<char, 8> bytes_{};
  std::string_view head_;
};

/// The loop around a decompressor. Boost's filters are no use here: they take a zstd archive that
/// was cut short for a whole one.
class Unpacker : public ByteSource {
 public:
  Unpacker(Source source, std::string name, std::string_view format)
      : source_(std::move(source)), name_(std::move(name)), format_(format) {}

  std::size_t read(char* buffer, std::size_t size) final {
    std::size_t filled = 0;
    while (filled < size) {
      if (input_.empty()) input_ = {packed_.data(), source_->read(packed_.data(), packed_.size())};
      const bool starved = input_.empty();
      if (starved && whole_) break;
      const Step step = unpack(input_, buffer + filled, size - filled);
      if (starved && step.written == 0 && !step.whole) {
        throw InputError("{}: the {} archive is truncated; copy or record it again", name_,
                         format_);
      }
      input_.remove_prefix(step.consumed);
      filled += step.written;
      whole_ = step.whole;
    }
    return filled;
  }

 protected:
  struct Step {
    std::size_t consumed, written;
    bool whole;  ///< The archive could end here.
  };
  virtual Step unpack(std::string_view input, char* buffer, std::size_t size) = 0;

  const std::string& name() const { return name_; }

  [[noreturn]] void damaged(std::string_view detail) const {
    throw InputError("{}: the {} archive is damaged ({}); copy or record it again", name_, format_,
                     detail);
  }

 private:
  Source source_;
  std::string name_;
  std::string_view format_;
  std::vector<char> packed_ = std::vector<char>(1 << 16);
  std::string_view input_;
  bool whole_ = false;
};

class ZstdSource final : public Unpacker {
 public:
  ZstdSource(Source source, const std::string& name) : Unpacker(std::move(source), name, "zstd") {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdSource() override { ZSTD_freeDCtx(context_); }

 private:
  Step unpack(std::string_view input, char* buffer, std::size_t size) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{buffer, size, 0};
    const std::size_t status = ZSTD_decompressStream(context_, &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      throw InputError(
          "{}: the zstd archive needs a window of more than 128 MiB; pack it without --long",
          name());
    }
    if (ZSTD_isError(status) != 0) damaged(ZSTD_getErrorName(status));
    return {from.pos, to.pos, status == 0};
  }

  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class GzipSource final : public Unpacker {
 public:
  GzipSource(Source source, const std::string& name) : Unpacker(std::move(source), name, "gzip") {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  Step unpack(std::string_view input, char* buffer, std::size_t size) override {
    // Tapes and `dd conv=sync` pad a file with zeros. No member starts with one.
    if (between_members_ && input.starts_with('\0')) {
      return {std::min(input.find_first_not_of('\0'), input.size()), 0, true};
    }
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(buffer);
    stream_.avail_out = static_cast<uInt>(size);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      damaged(stream_.msg != nullptr ? stream_.msg : zError(status));
    }
    const Step step{input.size() - stream_.avail_in, size - stream_.avail_out,
                    status == Z_STREAM_END};
    between_members_ = step.whole;
    if (step.whole) inflateReset(&stream_);  // Another member may follow.
    return step;
  }

  z_stream stream_{};
  bool between_members_ = false;
};

/// What a Windows shell writes when output is redirected.
class Utf16Source final : public ByteSource {
 public:
  Utf16Source(Source source, std::string name, bool big_endian)
      : source_(std::move(source)), name_(std::move(name)), high_byte_(big_endian ? 0 : 1) {}

  std::size_t read(char* buffer, std::size_t size) override {
    std::size_t filled = 0;
    while (filled < size && (!unread_.empty() || convert_more())) {
      filled += move_bytes(unread_, buffer + filled, size - filled);
    }
    return filled;
  }

 private:
  bool convert_more() {
    namespace utf = boost::locale::utf;
    std::u16string units;
    append_units(units, 4096);
    if (!units.empty() && (units.back() & 0xfc00) == 0xd800) append_units(units, 1);
    converted_.clear();
    for (auto next = units.cbegin(); next != units.cend();) {
      const utf::code_point letter = utf::utf_traits<char16_t>::decode(next, units.cend());
      if (letter == utf::illegal || letter == utf::incomplete) fail();
      utf::utf_traits<char>::encode(letter, std::back_inserter(converted_));
    }
    unread_ = converted_;
    return !unread_.empty();
  }

  void append_units(std::u16string& units, std::size_t count) {
    std::string bytes(2 * count, '\0');
    bytes.resize(source_->read(bytes.data(), bytes.size()));
    if (bytes.size() % 2 != 0) fail();
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
      const auto high = static_cast<unsigned char>(bytes[at + high_byte_]);
      const auto low = static_cast<unsigned char>(bytes[at + 1 - high_byte_]);
      units.push_back(static_cast<char16_t>(high << 8 | low));
    }
  }

  [[noreturn]] void fail() const {
    throw InputError("{}: the file starts as UTF-16 but does not stay so; save it as UTF-8", name_);
  }

  Source source_;
  std::string name_;
  std::size_t high_byte_;
  std::string converted_;
  std::string_view unread_;
};

/// An archive may start with a skippable frame, as pzstd's do. Those have 16 magic numbers.
bool starts_as_zstd(std::string_view head) {
  return head.starts_with("\x28\xb5\x2f\xfd") ||
         (head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18");
}

Source unpacked(Source source, const std::string& name) {
  auto preview = std::make_unique<Preview>(std::move(source));
  const std::string_view head = preview->head();
  if (starts_as_zstd(head)) return std::make_unique<ZstdSource>(std::move(preview), name);
  if (head.starts_with("\x1f\x8b")) return std::make_unique<GzipSource>(std::move(preview), name);
  for (const auto& [magic, format] :
       {std::pair{"\xfd\x37zXZ"sv, "xz"}, {"BZh", "bzip2"}, {"PK\x03\x04", "zip"}}) {
    if (head.starts_with(magic)) {
      throw InputError("{}: {} archives are not read; unpack it, or use zstd or gzip", name,
                       format);
    }
  }
  return preview;
}

Source as_utf8(Source source, const std::string& name) {
  auto preview = std::make_unique<Preview>(std::move(source));
  const std::string_view head = preview->head();
  if (head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv)) {
    throw InputError("{}: the file is UTF-32; save it as UTF-8", name);
  }
  if (preview->skip("\xef\xbb\xbf") || head.size() < 4) return preview;
  // Without a byte-order mark, UTF-16 shows in the zero half of each ASCII letter.
  const auto zero_at = [&](int half) {
    return head[half] == 0 && head[half + 2] == 0 && head[1 - half] != 0;
  };
  const bool big_endian = preview->skip("\xfe\xff") || zero_at(0);
  if (big_endian || preview->skip("\xff\xfe") || zero_at(1)) {
    return std::make_unique<Utf16Source>(std::move(preview), name, big_endian);
  }
  return preview;
}

}  // namespace

Source open_text(const std::filesystem::path& path) {
  return as_utf8(unpacked(std::make_unique<FileSource>(path), path.string()), path.string());
}

Source open_text(std::string_view bytes, const std::string& name) {
  return as_utf8(unpacked(std::make_unique<MemorySource>(bytes), name), name);
}

}  // namespace subutai::traces
