#include "io/byte_source.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>

#include "sim/errors.hpp"

namespace subutai::io {
namespace {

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

}  // namespace

std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& path) {
  return std::make_unique<FileSource>(path);
}

}  // namespace subutai::io
