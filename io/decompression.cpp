#include "io/decompression.hpp"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>
#include <vector>

#include "sim/errors.hpp"

namespace subutai::io {
namespace {

using namespace std::string_view_literals;

/// The loop around a decompressor. Boost's filters are no use here: they take a zstd archive that
/// was cut short for a whole one.
class Decompressor : public ByteSource {
 public:
  Decompressor(std::unique_ptr<ByteSource> source, std::string name, std::string_view format)
      : source_(std::move(source)), name_(std::move(name)), format_(format) {}

  std::size_t read(char* buffer, std::size_t size) final {
    std::size_t filled = 0;
    while (filled < size) {
      if (input_.empty())
        input_ = {compressed_.data(), source_->read(compressed_.data(), compressed_.size())};
      const bool at_end_of_input = input_.empty();
      if (at_end_of_input && complete_) break;
      const Step step = decompress(input_, buffer + filled, size - filled);
      if (at_end_of_input && step.written == 0 && !step.complete) {
        throw InputError("{}: the {} archive is truncated; copy or record it again", name_,
                         format_);
      }
      input_.remove_prefix(step.consumed);
      filled += step.written;
      complete_ = step.complete;
    }
    return filled;
  }

 protected:
  struct Step {
    std::size_t consumed, written;
    bool complete;  ///< The archive could end here.
  };
  virtual Step decompress(std::string_view input, char* buffer, std::size_t size) = 0;

  const std::string& name() const { return name_; }

  [[noreturn]] void damaged(std::string_view detail) const {
    throw InputError("{}: the {} archive is damaged ({}); copy or record it again", name_, format_,
                     detail);
  }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string name_;
  std::string_view format_;
  std::vector<char> compressed_ = std::vector<char>(1 << 16);
  std::string_view input_;
  bool complete_ = false;
};

class ZstdSource final : public Decompressor {
 public:
  ZstdSource(std::unique_ptr<ByteSource> source, const std::string& name)
      : Decompressor(std::move(source), name, "zstd") {
    if (context_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdSource() override { ZSTD_freeDCtx(context_); }

 private:
  Step decompress(std::string_view input, char* buffer, std::size_t size) override {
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

class GzipSource final : public Decompressor {
 public:
  GzipSource(std::unique_ptr<ByteSource> source, const std::string& name)
      : Decompressor(std::move(source), name, "gzip") {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

 private:
  Step decompress(std::string_view input, char* buffer, std::size_t size) override {
    // Zeros after a member are skipped, since tapes and `dd conv=sync` pad a file with them.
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
    between_members_ = step.complete;
    if (step.complete) inflateReset(&stream_);  // Another member may follow.
    return step;
  }

  z_stream stream_{};
  bool between_members_ = false;
};

/// An archive may start with a skippable frame, as pzstd's do. Those have 16 magic numbers.
bool starts_as_zstd(std::string_view head) {
  return head.starts_with("\x28\xb5\x2f\xfd") ||
         (head.size() >= 4 && (head[0] & 0xf0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18");
}

}  // namespace

std::unique_ptr<ByteSource> decompressed(std::unique_ptr<ByteSource> source,
                                         const std::string& name) {
  auto input = std::make_unique<PeekableSource>(std::move(source));
  const std::string_view head = input->head();
  if (starts_as_zstd(head)) return std::make_unique<ZstdSource>(std::move(input), name);
  if (head.starts_with("\x1f\x8b")) return std::make_unique<GzipSource>(std::move(input), name);
  for (const auto& [magic, format] :
       {std::pair{"\xfd\x37zXZ"sv, "xz"}, {"BZh", "bzip2"}, {"PK\x03\x04", "zip"}}) {
    if (head.starts_with(magic)) {
      throw InputError("{}: {} archives are not read; unpack it, or use zstd or gzip", name,
                       format);
    }
  }
  return input;
}

}  // namespace subutai::io
