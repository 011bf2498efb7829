#include "io/output_file.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "sim/errors.hpp"

namespace subutai::io {
namespace {

namespace fs = std::filesystem;

/// The drafts for discard_drafts(). The slots are atomic because a signal handler reads them.
std::array<std::atomic<const char*>, 16> open_drafts;

void replace_draft(const char* old_name, const char* new_name) {
  for (auto& slot : open_drafts) {
    const char* expected = old_name;
    if (slot.compare_exchange_strong(expected, new_name)) return;
  }
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  static unsigned drafts_made = 0;
  std::error_code unreadable;
  const fs::file_status status = fs::status(path_, unreadable);
  if (path_.empty()) throw InputError("cannot write a file with an empty name");
  if (fs::is_directory(status)) throw InputError("cannot write {}: it is a folder", path_.string());
  // A path such as /dev/stdout is appended to and never replaced. It may lead to a regular file,
  // but another process has that file open.
  const bool is_open_elsewhere = path_.parent_path() == "/dev" ||
                                 path_.parent_path() == "/dev/fd" ||
                                 path_.string().starts_with("/proc/");
  if (!is_open_elsewhere && (!fs::exists(status) || fs::is_regular_file(status))) {
    if (fs::is_symlink(path_, unreadable)) path_ = fs::weakly_canonical(path_);
    draft_ = path_.parent_path() / fmt::format(".subutai-{}-{}.part", getpid(), drafts_made++);
    // The draft is listed before it is created, so that a signal can never leave it behind.
    replace_draft(nullptr, draft_.c_str());
  }
  stream_.open(draft_.empty() ? path_ : draft_,
               is_open_elsewhere ? std::ios::app : std::ios::trunc);
  if (!stream_) {
    replace_draft(draft_.c_str(), nullptr);
    throw InputError("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
  if (!draft_.empty() && fs::exists(status))
    fs::permissions(draft_, status.permissions(), unreadable);
}

OutputFile::~OutputFile() {
  if (draft_.empty()) return;
  unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
}

const fs::path& OutputFile::spare_older_file() {
  const std::string name = path_.filename();
  std::error_code unreadable;
  for (unsigned number = 1; !draft_.empty() && fs::exists(path_, unreadable); ++number) {
    path_.replace_filename(fmt::format("partial{}-{}", number, name));
  }
  return path_;
}

void OutputFile::commit() {
  stream_.close();
  if (!stream_ || (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0)) {
    throw Failure("cannot write {}: {}", path_.string(), std::strerror(errno));
  }
}

void OutputFile::discard_drafts() noexcept {
  for (const auto& slot : open_drafts) {
    if (const char* name = slot.load()) unlink(name);
  }
}

}  // namespace subutai::io
