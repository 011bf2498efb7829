#pragma once

#include <array>
#include <cerrno>
#include <cstdint>

#include "sw_stack/linux/system_call.hpp"

// The flags and structures of riscv64 Linux. They are written out because the host's differ.
namespace subutai::guest::vfs {

[[noreturn]] inline void refuse(int error) { throw SystemCallError{error}; }

inline void require(bool holds, int error) {
  if (!holds) refuse(error);
}

/// An argument of type `int`. The upper half of its register means nothing.
constexpr int as_int(std::uint64_t argument) { return static_cast<int>(argument); }
constexpr std::uint32_t as_flags(std::uint64_t argument) {
  return static_cast<std::uint32_t>(argument);
}
/// An offset or a length in a file.
inline std::uint64_t as_offset(std::uint64_t argument) {
  require(static_cast<std::int64_t>(argument) >= 0, EINVAL);
  return argument;
}

inline constexpr std::uint32_t o_read_only = 0;
inline constexpr std::uint32_t o_write_only = 1;
inline constexpr std::uint32_t o_read_write = 2;
inline constexpr std::uint32_t o_access_mode = 3;
inline constexpr std::uint32_t o_create = 0100;
inline constexpr std::uint32_t o_exclusive = 0200;
inline constexpr std::uint32_t o_truncate = 01000;
inline constexpr std::uint32_t o_append = 02000;
inline constexpr std::uint32_t o_nonblock = 04000;
inline constexpr std::uint32_t o_directory = 0200000;
inline constexpr std::uint32_t o_no_follow = 0400000;
inline constexpr std::uint32_t o_close_on_exec = 02000000;
inline constexpr std::uint32_t o_path = 010000000;
inline constexpr std::uint32_t o_temporary = 020000000;

inline constexpr int at_working_folder = -100;
inline constexpr std::uint32_t at_no_follow = 0x100;
inline constexpr std::uint32_t at_remove_folder = 0x200;
inline constexpr std::uint32_t at_empty_path = 0x1000;

// For poll and epoll alike.
inline constexpr std::uint32_t poll_in = 0x1 | 0x40;    // With POLLRDNORM.
inline constexpr std::uint32_t poll_out = 0x4 | 0x100;  // With POLLWRNORM.
inline constexpr std::uint32_t poll_priority = 0x2;
inline constexpr std::uint32_t poll_error = 0x8;
inline constexpr std::uint32_t poll_hang_up = 0x10;
inline constexpr std::uint32_t poll_invalid = 0x20;

/// The values are those of `d_type`, and of the top four bits of `st_mode`.
enum class Kind : std::uint8_t {
  Anonymous = 0,
  Pipe = 1,
  Device = 2,
  Folder = 4,
  Regular = 8,
  Link = 10,
  Other = 12,  ///< A device, socket or named pipe of the host. It shows as a socket.
};

struct Timespec {
  std::int64_t seconds = 0;
  std::int64_t nanoseconds = 0;
};

struct Iovec {
  std::uint64_t base = 0;
  std::uint64_t length = 0;
};

struct Stat {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint32_t mode = 0;
  std::uint32_t links = 0;
  std::uint32_t user = 0;
  std::uint32_t group = 0;
  std::array<std::uint64_t, 2> special_device{};
  std::uint64_t size = 0;
  std::uint64_t block_size = 0;
  std::uint64_t blocks = 0;
  Timespec accessed{};
  Timespec modified{};
  Timespec changed{};
  std::uint64_t unused = 0;
};
static_assert(sizeof(Stat) == 128);

struct Statx {
  std::uint32_t mask = 0;
  std::uint32_t block_size = 0;
  std::uint64_t attributes = 0;
  std::uint32_t links = 0;
  std::uint32_t user = 0;
  std::uint32_t group = 0;
  std::uint32_t mode = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::uint64_t blocks = 0;
  std::uint64_t attributes_mask = 0;
  Timespec accessed{};
  Timespec born{};
  Timespec changed{};
  Timespec modified{};
  std::array<std::uint32_t, 2> special_device{};
  std::uint32_t device_major = 0;
  std::uint32_t device_minor = 0;
  std::array<std::uint64_t, 14> unused{};
};
static_assert(sizeof(Statx) == 256);

struct Statfs {
  std::uint64_t type = 0;
  std::uint64_t block_size = 0;
  std::uint64_t blocks = 0;
  std::uint64_t free_blocks = 0;
  std::uint64_t available_blocks = 0;
  std::uint64_t inodes = 0;
  std::uint64_t free_inodes = 0;
  std::uint64_t id = 0;
  std::uint64_t longest_name = 0;
  std::uint64_t fragment_size = 0;
  std::uint64_t flags = 0;
  std::array<std::uint64_t, 4> unused{};
};
static_assert(sizeof(Statfs) == 120);

/// The name follows `kind` at once, and the whole is padded to a multiple of 8 bytes.
struct Dirent {
  std::uint64_t inode = 0;
  std::uint64_t next_offset = 0;
  std::uint16_t length = 0;
  Kind kind{};
};
inline constexpr std::size_t dirent_name_offset = 19;

struct PollEntry {
  std::int32_t descriptor = 0;
  std::uint16_t wanted = 0;
  std::uint16_t returned = 0;
};

struct EpollEvent {
  std::uint32_t events = 0;
  std::uint32_t padding = 0;
  std::uint64_t data = 0;
};
static_assert(sizeof(EpollEvent) == 16);

inline constexpr std::size_t longest_name = 255;
inline constexpr std::size_t longest_path = 4095;
inline constexpr std::size_t pipe_capacity_bytes = 64 * 1024;
/// A write of up to this many bytes to a pipe is never split.
inline constexpr std::size_t pipe_atomic_bytes = 4096;

}  // namespace subutai::guest::vfs
