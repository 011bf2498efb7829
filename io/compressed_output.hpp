#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <iterator>
#include <memory>
#include <string_view>

#include "io/output_file.hpp"

namespace subutai::io {

/// A text file that is written piece by piece and appears whole or not at all. A name that ends in
/// .zst or .gz compresses it.
class CompressedOutput {
 public:
  class Encoder;

  /// Throws InputError if the file cannot be created, so open it before the long work.
  explicit CompressedOutput(const std::filesystem::path& path);
  CompressedOutput(const CompressedOutput&) = delete;
  CompressedOutput& operator=(const CompressedOutput&) = delete;
  ~CompressedOutput();

  void write(std::string_view text) {
    pending_.append(text);
    if (pending_.size() >= batch_bytes) flush(false);
  }

  template <class... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(pending_), format, std::forward<Args>(args)...);
    if (pending_.size() >= batch_bytes) flush(false);
  }

  const std::filesystem::path& spare_older_file() { return file_.spare_older_file(); }

  /// Puts the file in place. This, write() and print() throw Failure if the disk fails them.
  void commit();

 private:
  static constexpr std::size_t batch_bytes = 1 << 17;

  void flush(bool last);

  OutputFile file_;
  std::unique_ptr<Encoder> encoder_;
  fmt::memory_buffer pending_;
};

}  // namespace subutai::io
