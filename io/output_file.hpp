#pragma once

#include <filesystem>
#include <fstream>

namespace subutai::io {

/// A file that appears whole or not at all. It is written to a temporary file beside its target,
/// the draft, which commit() renames. Devices and pipes are written in place.
class OutputFile {
 public:
  /// Throws InputError if the file cannot be created, so open it before the long work.
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  std::ostream& stream() { return stream_; }

  /// Makes commit() leave an older file alone, and take a free name beside it. Returns the path.
  const std::filesystem::path& spare_older_file();

  /// Throws Failure if any write failed; an older file of that name is then untouched.
  void commit();

  /// Removes every uncommitted draft. Safe in a signal handler.
  static void discard_drafts() noexcept;

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::ofstream stream_;
};

}  // namespace subutai::io
