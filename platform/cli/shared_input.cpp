#include "platform/cli/shared_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "sim/errors.hpp"

namespace subutai::platform {
namespace {

/// All that has been read of a stream, in a file in memory that forked processes share. The file is
/// sealed against growth once the stream has ended, since a terminal would go on after its end.
class Spool {
 public:
  explicit Spool(int source)
      : source_(source), file_(memfd_create("input", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
    check(file_ >= 0);
  }
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool() { close(file_); }

  std::size_t read_at(off_t offset, std::span<std::byte> to) const {
    // What is there already is read without the lock, whose holder may be waiting for more.
    if (const std::size_t size = read_kept(offset, to); size > 0 || to.empty()) return size;
    check(TEMP_FAILURE_RETRY(lockf(file_, F_LOCK, 0)) == 0);
    std::size_t size = read_kept(offset, to);
    if (size == 0 && (fcntl(file_, F_GET_SEALS) & F_SEAL_GROW) == 0) size = read_more(offset, to);
    check(lockf(file_, F_ULOCK, 0) == 0);
    return size;
  }

 private:
  static void check(bool succeeded) {
    if (!succeeded) throw Failure("cannot keep the program's input: {}", std::strerror(errno));
  }

  std::size_t read_kept(off_t offset, std::span<std::byte> to) const {
    const ssize_t size = pread(file_, to.data(), to.size(), offset);
    check(size >= 0);
    return size;
  }

  /// A stream that cannot be read, such as a closed one, counts as ended.
  std::size_t read_more(off_t offset, std::span<std::byte> to) const {
    ssize_t size = 0;
    while ((size = read(source_, to.data(), to.size())) < 0 &&
           (errno == EINTR || errno == EAGAIN)) {
      pollfd readable{source_, POLLIN, 0};
      poll(&readable, 1, -1);
    }
    if (size <= 0) {
      check(fcntl(file_, F_ADD_SEALS, F_SEAL_GROW) == 0);
      return 0;
    }
    check(pwrite(file_, to.data(), size, offset) == size);
    return size;
  }

  int source_;
  int file_;
};

}  // namespace

std::function<std::size_t(std::span<std::byte>)> shared_input(int descriptor) {
  return [spool = std::make_shared<Spool>(descriptor),
          offset = off_t{0}](std::span<std::byte> to) mutable {
    const std::size_t size = spool->read_at(offset, to);
    offset += static_cast<off_t>(size);
    return size;
  };
}

}  // namespace subutai::platform
