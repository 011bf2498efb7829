// The calls that open, copy, control and close descriptors.

#include "sw_stack/linux/files/calls.hpp"

namespace subutai::guest::vfs {
namespace {

std::int64_t sys_openat(Task& task, const Arguments& a) {
  View& view = view_of(task);
  const std::string path = task.memory().read_string(a[1]);
  const std::uint32_t flags = as_flags(a[2]);
  const int descriptor = view.descriptors.lowest_free();  // Before any file is made or emptied.
  return view.descriptors.put(descriptor, view.open(as_int(a[0]), path, flags, as_flags(a[3])),
                              flags);
}

std::int64_t sys_memfd_create(Task& task, const Arguments& a) {
  constexpr std::uint32_t close_on_exec = 1;
  require((as_flags(a[1]) & ~close_on_exec) == 0, EINVAL);
  View& view = view_of(task);
  const std::shared_ptr<OpenFile> file = open_nameless(std::make_shared<Content>(view.spool));
  file->opened_as = "/memfd:" + task.memory().read_string(a[0]);
  return view.descriptors.add(file, a[1] & close_on_exec ? o_close_on_exec : 0);
}

std::int64_t sys_close(Task& task, const Arguments& a) {
  view_of(task).descriptors.close(as_int(a[0]));
  return 0;
}

std::int64_t sys_dup(Task& task, const Arguments& a) {
  return view_of(task).descriptors.add(file_of(task, a[0]), 0);
}

std::int64_t sys_dup3(Task& task, const Arguments& a) {
  require(as_int(a[0]) != as_int(a[1]) && (as_flags(a[2]) & ~o_close_on_exec) == 0, EINVAL);
  return view_of(task).descriptors.put(as_int(a[1]), file_of(task, a[0]), as_flags(a[2]));
}

enum class FileControl : std::uint32_t {
  Duplicate = 0,
  GetDescriptorFlags = 1,
  SetDescriptorFlags = 2,
  GetFlags = 3,
  SetFlags = 4,
  GetLock = 5,
  SetLock = 6,
  SetLockOrWait = 7,
  DuplicateCloseOnExec = 1030,
  GetPipeSize = 1032,
};

std::int64_t sys_fcntl(Task& task, const Arguments& a) {
  using enum FileControl;
  Descriptors& descriptors = view_of(task).descriptors;
  Descriptors::Slot& slot = descriptors.slot(as_int(a[0]));
  const FileControl command{as_flags(a[1])};
  switch (command) {
    case Duplicate:
    case DuplicateCloseOnExec:
      require(as_flags(a[2]) < Descriptors::limit, EINVAL);
      return descriptors.put(descriptors.lowest_free(as_int(a[2])), slot.file,
                             command == Duplicate ? 0 : o_close_on_exec);
    case GetDescriptorFlags:
      return slot.close_on_exec ? 1 : 0;
    case SetDescriptorFlags:
      slot.close_on_exec = (a[2] & 1) != 0;
      return 0;
    case GetFlags:
      return slot.file->flags() & ~(o_create | o_exclusive | o_truncate | o_close_on_exec);
    case SetFlags:
      slot.file->set_flags(as_flags(a[2]));
      return 0;
    // These locks keep out only other processes, and the program sees none.
    case GetLock:
      task.memory().put<std::int16_t>(a[2], 2);  // F_UNLCK
      return 0;
    case SetLock:
    case SetLockOrWait:
      require(task.memory().get<std::uint16_t>(a[2]) <= 2, EINVAL);
      return 0;
    case GetPipeSize:
      require(slot.file->node().kind == Kind::Pipe, EBADF);
      return pipe_capacity_bytes;
  }
  return -EINVAL;
}

enum class DeviceControl : std::uint32_t {
  BytesWaiting = 0x541b,
  SetNonblocking = 0x5421,
  KeepOnExec = 0x5450,
  CloseOnExec = 0x5451,
};

std::int64_t sys_ioctl(Task& task, const Arguments& a) {
  using enum DeviceControl;
  Descriptors::Slot& slot = view_of(task).descriptors.slot(as_int(a[0]));
  OpenFile& file = *slot.file;
  const DeviceControl request{as_flags(a[1])};
  switch (request) {
    case BytesWaiting:
      task.memory().put(a[2], as_int(std::min<std::uint64_t>(file.bytes_waiting(), INT32_MAX)));
      return 0;
    case SetNonblocking:
      file.set_flags(task.memory().get<int>(a[2]) != 0 ? file.flags() | o_nonblock
                                                       : file.flags() & ~o_nonblock);
      return 0;
    case KeepOnExec:
    case CloseOnExec:
      slot.close_on_exec = request == CloseOnExec;
      return 0;
  }
  return -ENOTTY;  // Nothing is a terminal.
}

}  // namespace

std::span<const SystemCall> descriptor_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {23, "dup", "d", sys_dup},
      {24, "dup3", "ddx", then_wake<sys_dup3>},
      {25, "fcntl", "ddx", sys_fcntl},
      {29, "ioctl", "dxx", sys_ioctl},
      {56, "openat", "dsxx", sys_openat},
      {57, "close", "d", then_wake<sys_close>},
      {279, "memfd_create", "sx", sys_memfd_create},
  });
  return rows;
}

}  // namespace subutai::guest::vfs
