#include "io/compressed_output.hpp"

#include <zlib.h>
#include <zstd.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <new>

#include "sim/errors.hpp"

namespace subutai::io {

class CompressedOutput::Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  virtual ~Encoder() = default;

  virtual void encode(std::string_view text, bool last, std::ostream& out) = 0;
};

namespace {

class PlainEncoder final : public CompressedOutput::Encoder {
  void encode(std::string_view text, bool /*last*/, std::ostream& out) override { out << text; }
};

class ZstdEncoder final : public CompressedOutput::Encoder {
 public:
  ZstdEncoder() {
    if (context_ == nullptr) throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context_, ZSTD_c_checksumFlag, 1);
  }
  ~ZstdEncoder() override { ZSTD_freeCCtx(context_); }

  void encode(std::string_view text, bool last, std::ostream& out) override {
    ZSTD_inBuffer from{text.data(), text.size(), 0};
    for (bool done = false; !done;) {
      ZSTD_outBuffer to{packed_.data(), packed_.size(), 0};
      const std::size_t left =
          ZSTD_compressStream2(context_, &to, &from, last ? ZSTD_e_end : ZSTD_e_continue);
      if (ZSTD_isError(left) != 0) throw Failure("cannot compress: {}", ZSTD_getErrorName(left));
      out << std::string_view(packed_.data(), to.pos);
      done = last ? left == 0 : from.pos == from.size;
    }
  }

 private:
  ZSTD_CCtx* context_ = ZSTD_createCCtx();
  std::array<char, 1 << 16> packed_{};
};

class GzipEncoder final : public CompressedOutput::Encoder {
 public:
  GzipEncoder() {
    if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  ~GzipEncoder() override { deflateEnd(&stream_); }

  void encode(std::string_view text, bool last, std::ostream& out) override {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
    stream_.avail_in = static_cast<uInt>(text.size());
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(packed_.data());
      stream_.avail_out = static_cast<uInt>(packed_.size());
      ensure(deflate(&stream_, last ? Z_FINISH : Z_NO_FLUSH) != Z_STREAM_ERROR,
             "a committed file takes no more text");
      out << std::string_view(packed_.data(), packed_.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
  }

 private:
  z_stream stream_{};
  std::array<char, 1 << 16> packed_{};
};

std::unique_ptr<CompressedOutput::Encoder> encoder_for(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  if (boost::iequals(extension, ".zst")) return std::make_unique<ZstdEncoder>();
  if (boost::iequals(extension, ".gz")) return std::make_unique<GzipEncoder>();
  return std::make_unique<PlainEncoder>();
}

}  // namespace

CompressedOutput::CompressedOutput(const std::filesystem::path& path)
    : file_(path), encoder_(encoder_for(path)) {}

CompressedOutput::~CompressedOutput() = default;

void CompressedOutput::flush(bool last) {
  encoder_->encode({pending_.data(), pending_.size()}, last, file_.stream());
  pending_.clear();
  // A failed write is reported at once, by commit(), so that no more work is wasted.
  if (last || !file_.stream()) file_.commit();
}

void CompressedOutput::commit() { flush(true); }

}  // namespace subutai::io
