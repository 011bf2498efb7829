#include "sw_stack/linux/files/host_io.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "sim/errors.hpp"
#include "sw_stack/linux/files/abi.hpp"

namespace subutai::guest::vfs {
namespace {

/// After a failed transfer. It returns if another try is due: our own streams may be non-blocking.
void await_retry(int descriptor, short event) {
  if (errno == EINTR) return;
  require(errno == EAGAIN, errno);
  pollfd entry{descriptor, event, 0};
  ::poll(&entry, 1, -1);
}

int open_unnamed() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder + "/subutai-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw Failure("cannot keep the program's private files in {}: {}; set TMPDIR to another folder",
                  folder, std::strerror(errno));
  }
  ::unlink(path.c_str());
  return descriptor;
}

}  // namespace

int checked(int result) {
  require(result >= 0, errno);
  return result;
}

std::size_t read_fully(int descriptor, std::span<std::byte> to,
                       std::optional<std::uint64_t> offset) {
  std::size_t done = 0;
  while (done < to.size()) {
    const auto rest = to.subspan(done);
    const ssize_t count =
        offset ? ::pread(descriptor, rest.data(), rest.size(), static_cast<off_t>(*offset + done))
               : ::read(descriptor, rest.data(), rest.size());
    if (count == 0) break;
    if (count < 0)
      await_retry(descriptor, POLLIN);
    else
      done += static_cast<std::size_t>(count);
  }
  return done;
}

void write_fully(int descriptor, std::span<const std::byte> from,
                 std::optional<std::uint64_t> offset) {
  for (std::size_t done = 0; done < from.size();) {
    const auto rest = from.subspan(done);
    const ssize_t count =
        offset ? ::pwrite(descriptor, rest.data(), rest.size(), static_cast<off_t>(*offset + done))
               : ::write(descriptor, rest.data(), rest.size());
    if (count < 0)
      await_retry(descriptor, POLLOUT);
    else
      done += static_cast<std::size_t>(count);
  }
}

HostDescriptor::HostDescriptor(const std::string& path, int flags, std::uint32_t mode)
    : descriptor_(checked(::open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, mode))) {}

HostDescriptor::HostDescriptor() : descriptor_(open_unnamed()) {}

HostDescriptor::~HostDescriptor() { ::close(descriptor_); }

}  // namespace subutai::guest::vfs
