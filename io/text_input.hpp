#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/byte_source.hpp"

namespace subutai::io {

/// The text of a file, or of a file's bytes, as UTF-8. Compression (zstd or gzip) and UTF-16 are
/// recognized by the first bytes, not by the name. These and the source's read() throw InputError.
std::unique_ptr<ByteSource> open_text(const std::filesystem::path& path);
std::unique_ptr<ByteSource> open_text(std::string_view bytes, const std::string& name);

/// False for a pipe or a device.
inline bool can_be_read_twice(const std::filesystem::path& path) {
  std::error_code unreadable;
  return is_regular_file(path, unreadable);
}

}  // namespace subutai::io
