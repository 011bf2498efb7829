#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

// The host's own calls. Each throws SystemCallError with the host's errno.
namespace subutai::guest::vfs {

/// How much is copied at a time, whatever the program asks for.
inline constexpr std::size_t transfer_bytes = 64 * 1024;

/// Passes on the result of a call that sets errno.
int checked(int result);

/// Fills `to` unless the input ends, so that the host's timing cannot cut a read short. Without an
/// offset, it reads where the descriptor stands.
std::size_t read_fully(int descriptor, std::span<std::byte> to,
                       std::optional<std::uint64_t> offset = {});
void write_fully(int descriptor, std::span<const std::byte> from,
                 std::optional<std::uint64_t> offset = {});

class HostDescriptor {
 public:
  HostDescriptor(const std::string& path, int flags, std::uint32_t mode = 0);
  /// An empty file without a name, in the folder for temporary files. Throws Failure.
  HostDescriptor();
  HostDescriptor(const HostDescriptor&) = delete;
  HostDescriptor& operator=(const HostDescriptor&) = delete;
  ~HostDescriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace subutai::guest::vfs
