// The calls that move bytes, or the position or end of a file.

#include <csignal>
#include <cstring>

#include "sw_stack/linux/files/calls.hpp"
#include "sw_stack/linux/files/user_buffer.hpp"
#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest::vfs {
namespace {

enum class Direction : std::uint8_t { Read, Write };

/// `at` is the offset of the calls whose names begin with "p".
std::int64_t transfer(Task& task, Direction direction, std::uint64_t descriptor, UserBuffer buffer,
                      std::optional<std::uint64_t> at) {
  const std::shared_ptr<OpenFile> file = file_of(task, descriptor);
  require(!at || file->has_offsets(), ESPIPE);
  require(direction == Direction::Read ? file->readable() : file->writable(), EBADF);
  if (buffer.remaining() == 0) return 0;
  std::uint64_t& offset = at ? *at : file->position;
  int error = 0;
  try {
    if (direction == Direction::Read)
      file->read(task, buffer, offset);
    else
      file->write(task, buffer, offset);
  } catch (const SystemCallError& thrown) {
    error = thrown.number;
  }
  if (error == EPIPE) task.raise(SIGPIPE);
  if (error == EDQUOT && file->content() && file->content()->is_private()) {
    // It must not go on as if the disk were full, since a single run would have succeeded.
    task.process().fail(task, SIGXFSZ,
                        fmt::format("wrote more than {} MiB to its private files, the last of it "
                                    "to {}; raise limits.memory_mib, which caps them too",
                                    task.process().params().memory_mib, file->opened_as));
  }
  return buffer.done() > 0 ? static_cast<std::int64_t>(buffer.done()) : -error;
}

std::vector<Iovec> read_iovecs(const Task& task, Address from, std::uint64_t count) {
  require(count <= 1024, EINVAL);
  std::vector<Iovec> parts(count);
  task.memory().read(from, std::as_writable_bytes(std::span(parts)));
  return parts;
}

template <Direction Way>
std::int64_t sys_plain(Task& task, const Arguments& a) {
  return transfer(task, Way, a[0], {task.memory(), {{a[1], a[2]}}}, {});
}

template <Direction Way>
std::int64_t sys_plain_at(Task& task, const Arguments& a) {
  return transfer(task, Way, a[0], {task.memory(), {{a[1], a[2]}}}, as_offset(a[3]));
}

template <Direction Way>
std::int64_t sys_vector(Task& task, const Arguments& a) {
  return transfer(task, Way, a[0], {task.memory(), read_iovecs(task, a[1], a[2])}, {});
}

template <Direction Way>
std::int64_t sys_vector_at(Task& task, const Arguments& a) {
  return transfer(task, Way, a[0], {task.memory(), read_iovecs(task, a[1], a[2])}, as_offset(a[3]));
}

template <Direction Way>
std::int64_t sys_vector_with_flags(Task& task, const Arguments& a) {
  require(as_flags(a[5]) == 0, EOPNOTSUPP);
  return a[3] == ~std::uint64_t{0} ? sys_vector<Way>(task, a) : sys_vector_at<Way>(task, a);
}

std::int64_t sys_lseek(Task& task, const Arguments& a) {
  enum Whence : std::uint8_t { Start, Current, End, Data, Hole };
  const std::shared_ptr<OpenFile> file = file_of(task, a[0]);
  require(!(file->flags() & o_path), EBADF);
  require(file->has_offsets(), ESPIPE);
  const std::uint32_t whence = as_flags(a[2]);
  require(whence <= Hole, EINVAL);
  if (file->node().kind == Kind::Device) return 0;
  const std::uint64_t size = view_of(task).tree.size_of(file->node());
  // The host's holes do not show: the only one is at the end.
  require(whence < Data || a[1] < size, ENXIO);
  const std::array targets{a[1], file->position + a[1], size + a[1], a[1], size};
  file->position = as_offset(targets[whence]);
  return static_cast<std::int64_t>(file->position);
}

std::int64_t sys_getdents64(Task& task, const Arguments& a) {
  View& view = view_of(task);
  const auto folder = std::dynamic_pointer_cast<OpenFolder>(file_of(task, a[0]));
  require(folder != nullptr, ENOTDIR);
  if (folder->position == 0 || folder->listing.empty())
    folder->listing = view.paths.list(*folder->place);
  std::vector<std::byte> records;
  std::uint64_t next = folder->position;
  for (; next < folder->listing.size(); ++next) {
    const auto& [name, node] = folder->listing[next];
    const std::size_t begin = records.size();
    const std::size_t length = (dirent_name_offset + name.size() + 8) / 8 * 8;
    if (begin + length > as_flags(a[2])) {
      require(begin > 0, EINVAL);
      break;
    }
    const Dirent head{view.tree.inode_of(*node), next + 1, static_cast<std::uint16_t>(length),
                      node->kind};
    records.resize(begin + length);
    std::memcpy(&records[begin], &head, dirent_name_offset);
    std::memcpy(&records[begin + dirent_name_offset], name.data(), name.size());
  }
  task.memory().write(a[1], records);
  folder->position = next;
  return std::ssize(records);
}

std::int64_t resize(const OpenFile& file, std::uint64_t size) {
  require(file.writable() && file.content(), EINVAL);
  file.content()->resize(size);
  return 0;
}

std::int64_t sys_ftruncate(Task& task, const Arguments& a) {
  return resize(*file_of(task, a[0]), as_offset(a[1]));
}

std::int64_t sys_truncate(Task& task, const Arguments& a) {
  const std::uint64_t size = as_offset(a[1]);
  const std::string path = task.memory().read_string(a[0]);
  return resize(*view_of(task).open(at_working_folder, path, o_write_only), size);
}

std::int64_t sys_fallocate(Task& task, const Arguments& a) {
  const std::shared_ptr<OpenFile> file = file_of(task, a[0]);
  require(as_offset(a[3]) > 0, EINVAL);
  require(as_flags(a[1]) == 0, EOPNOTSUPP);
  require(file->writable(), EBADF);
  require(file->content() != nullptr, file->has_offsets() ? ENODEV : ESPIPE);
  return resize(*file, std::max(file->content()->size(), as_offset(a[2]) + a[3]));
}

// Every write has reached the host already. Waiting for its disk would only slow the simulation.
std::int64_t sys_fsync(Task& task, const Arguments& a) {
  require(file_of(task, a[0])->has_offsets(), EINVAL);
  return 0;
}

std::int64_t sys_sync(Task& /*task*/, const Arguments& /*a*/) { return 0; }

std::int64_t sys_fadvise64(Task& task, const Arguments& a) {
  require(file_of(task, a[0])->has_offsets(), ESPIPE);
  require(as_flags(a[3]) <= 5, EINVAL);
  return 0;
}

}  // namespace

std::span<const SystemCall> transfer_calls() {
  using enum Direction;
  static constexpr auto rows = std::to_array<SystemCall>({
      {45, "truncate", "sd", sys_truncate},
      {46, "ftruncate", "dd", sys_ftruncate},
      {47, "fallocate", "dxdd", sys_fallocate},
      {61, "getdents64", "dxd", sys_getdents64},
      {62, "lseek", "ddd", sys_lseek},
      {63, "read", "dxd", then_wake<sys_plain<Read>>},
      {64, "write", "dxd", then_wake<sys_plain<Write>>},
      {65, "readv", "dxd", then_wake<sys_vector<Read>>},
      {66, "writev", "dxd", then_wake<sys_vector<Write>>},
      {67, "pread64", "dxdd", sys_plain_at<Read>},
      {68, "pwrite64", "dxdd", sys_plain_at<Write>},
      {69, "preadv", "dxdd", sys_vector_at<Read>},
      {70, "pwritev", "dxdd", sys_vector_at<Write>},
      {81, "sync", "", sys_sync},
      {82, "fsync", "d", sys_fsync},
      {83, "fdatasync", "d", sys_fsync},
      {223, "fadvise64", "dddd", sys_fadvise64},
      {286, "preadv2", "dxdddx", then_wake<sys_vector_with_flags<Read>>},
      {287, "pwritev2", "dxdddx", then_wake<sys_vector_with_flags<Write>>},
  });
  return rows;
}

}  // namespace subutai::guest::vfs
