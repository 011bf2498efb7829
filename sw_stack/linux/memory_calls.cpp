// The system calls that change a program's mappings.

#include <sys/mman.h>

#include <bit>
#include <cerrno>

#include "sw_stack/linux/layout.hpp"
#include "sw_stack/linux/linux_process.hpp"
#include "sw_stack/linux/system_calls.hpp"

namespace subutai::guest {
namespace {

constexpr int any_protection = PROT_READ | PROT_WRITE | PROT_EXEC;

struct PageRange {
  Address begin = 0;
  Address end = 0;
};

std::uint64_t whole_pages(std::uint64_t bytes) {
  require_or(ENOMEM, bytes <= layout::top);
  return layout::round_up_to_page(bytes);
}

PageRange page_range(Address begin, std::uint64_t bytes) {
  require_or(EINVAL, begin % riscv::page_bytes == 0);
  require_or(ENOMEM, begin <= layout::top && whole_pages(bytes) <= layout::top - begin);
  return {begin, begin + whole_pages(bytes)};
}

PageRange mapped_range(const Task& task, Address begin, std::uint64_t bytes) {
  const PageRange range = page_range(begin, bytes);
  require_or(ENOMEM, task.memory().mappings().covers(range.begin, range.end));
  return range;
}

/// Linux's own limit, which also bounds what the host spends on them.
void require_room_for_a_mapping(const Task& task) {
  require_or(ENOMEM, task.memory().mappings().size() < 65530);
}

bool is_vacant(const Task& task, Address begin, std::uint64_t bytes) {
  return layout::holds(begin, bytes) && task.memory().mappings().is_free(begin, begin + bytes);
}

Address any_place_for(const Task& task, std::uint64_t bytes) {
  const auto room = task.memory().mappings().find_room(bytes);
  require_or(ENOMEM, room.has_value());
  return room.value_or(0);
}

Address place_mapping(const Task& task, Address wish, std::uint64_t bytes, std::uint64_t flags) {
  if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == 0)
    return is_vacant(task, riscv::page_of(wish), bytes) ? riscv::page_of(wish)
                                                        : any_place_for(task, bytes);
  require_or(EPERM, page_range(wish, bytes).begin >= layout::lowest);
  require_or(EEXIST, (flags & MAP_FIXED_NOREPLACE) == 0 || is_vacant(task, wish, bytes));
  return wish;
}

bool is_open_for_writing(const Task& task, int descriptor) {
  try {
    task.files().mappable(descriptor, true);
    return true;
  } catch (const SystemCallError&) {
    return false;
  }
}

std::int64_t sys_brk(Task& task, const Arguments& arguments) {
  LinuxProcess& process = task.process();
  const Address wish = arguments[0];
  if (wish >= process.loaded().heap_begin && wish <= layout::mappings_top) {
    const Address old_end = layout::round_up_to_page(process.heap_end);
    const Address new_end = layout::round_up_to_page(wish);
    const bool grows = new_end > old_end;
    if (!grows || is_vacant(task, old_end, new_end - old_end)) process.heap_end = wish;
    if (new_end < old_end) process.unmap(new_end, old_end);
    if (grows && process.heap_end == wish)
      process.map({.begin = old_end,
                   .end = new_end,
                   .protection = PROT_READ | PROT_WRITE,
                   .label = "[heap]"});
  }
  return static_cast<std::int64_t>(process.heap_end);
}

std::int64_t sys_mmap(Task& task, const Arguments& arguments) {
  const auto [wish, length, protection, flags, descriptor, offset] = arguments;
  require_or(EINVAL, length > 0 && offset % riscv::page_bytes == 0 &&
                         (flags & (MAP_SHARED | MAP_PRIVATE)) != 0);
  require_or(ENOMEM, (flags & MAP_HUGETLB) == 0);
  require_room_for_a_mapping(task);
  const std::uint64_t bytes = whole_pages(length);
  Mapping mapping{.protection = int_argument(protection) & any_protection,
                  .file_offset = offset,
                  .shared = (flags & MAP_SHARED) != 0};
  if ((flags & MAP_ANONYMOUS) == 0) {
    require_or(EOVERFLOW, offset <= INT64_MAX - bytes);
    mapping.file = task.files().mappable(int_argument(descriptor), false);
    mapping.may_write = !mapping.shared || is_open_for_writing(task, int_argument(descriptor));
    require_or(EACCES, mapping.may_write || (protection & PROT_WRITE) == 0);
  }
  mapping.begin = place_mapping(task, wish, bytes, flags);
  mapping.end = mapping.begin + bytes;
  task.process().map(mapping);
  return static_cast<std::int64_t>(mapping.begin);
}

std::int64_t sys_munmap(Task& task, const Arguments& arguments) {
  require_or(EINVAL, arguments[1] > 0);
  const auto [begin, end] = page_range(arguments[0], arguments[1]);
  const Mapping* around = task.memory().mappings().find(begin);
  if (around != nullptr && around->begin < begin && end < around->end)
    require_room_for_a_mapping(task);
  task.process().unmap(begin, end);
  return 0;
}

std::int64_t sys_mremap(Task& task, const Arguments& arguments) {
  const auto [old_begin, old_length, new_length, flags, wish, unused] = arguments;
  const bool may_move = (flags & MREMAP_MAYMOVE) != 0;
  const bool fixed = flags == (MREMAP_MAYMOVE | MREMAP_FIXED);
  require_or(EINVAL, old_length > 0 && new_length > 0 && (flags <= MREMAP_MAYMOVE || fixed));
  require_room_for_a_mapping(task);
  const Address old_end = page_range(old_begin, old_length).end;
  const std::uint64_t bytes = whole_pages(new_length);
  const std::uint64_t kept = std::min(bytes, old_end - old_begin);
  const Mapping* old = task.memory().mappings().find(old_begin);
  require_or(EFAULT, old != nullptr && old_begin + kept <= old->end);
  Mapping added = *old;
  added.file_offset = old->offset_of(old_begin + kept);

  LinuxProcess& process = task.process();
  Address begin = old_begin;
  if (fixed) {
    begin = place_mapping(task, wish, bytes, MAP_FIXED);
    require_or(EINVAL, begin >= old_end || begin + bytes <= old_begin);
    process.unmap(begin, begin + bytes);
  } else if (bytes > kept && !is_vacant(task, old_end, bytes - kept)) {
    require_or(ENOMEM, may_move);
    begin = any_place_for(task, bytes);
  }
  if (begin != old_begin) task.memory().move(old_begin, old_begin + kept, begin);
  process.unmap(begin != old_begin ? old_begin : old_begin + kept, old_end);
  added.begin = begin + kept;
  added.end = begin + bytes;
  if (bytes > kept) process.map(added);
  return static_cast<std::int64_t>(begin);
}

std::int64_t sys_mprotect(Task& task, const Arguments& arguments) {
  const int protection = int_argument(arguments[2]);
  require_or(EINVAL, (protection & ~(any_protection | PROT_GROWSDOWN)) == 0);
  require_room_for_a_mapping(task);
  auto [begin, end] = mapped_range(task, arguments[0], arguments[1]);
  if (begin == end) return 0;
  if ((protection & PROT_GROWSDOWN) != 0) begin = task.memory().mappings().find(begin)->begin;
  for (Address next = begin; next < end && (protection & PROT_WRITE) != 0;) {
    const Mapping& mapping = *task.memory().mappings().find(next);
    require_or(EACCES, mapping.may_write);
    next = mapping.end;
  }
  task.memory().protect(begin, end, protection & any_protection);
  return 0;
}

std::int64_t sys_madvise(Task& task, const Arguments& arguments) {
  const auto [begin, end] = mapped_range(task, arguments[0], arguments[1]);
  switch (int_argument(arguments[2])) {
    case MADV_DONTNEED:
    case MADV_FREE:
      for (Address next = begin; next < end;) {
        // Shared memory without a file has nowhere else to keep its content.
        const Mapping& mapping = *task.memory().mappings().find(next);
        if (!mapping.shared || mapping.file != nullptr)
          task.memory().discard(next, std::min(end, mapping.end));
        next = mapping.end;
      }
      return 0;
    case MADV_NORMAL:
    case MADV_RANDOM:
    case MADV_SEQUENTIAL:
    case MADV_WILLNEED:
    case MADV_DONTFORK:
    case MADV_DOFORK:
    case MADV_HUGEPAGE:
    case MADV_NOHUGEPAGE:
    case MADV_DONTDUMP:
    case MADV_DODUMP:
    case MADV_WIPEONFORK:
      return 0;  // Hints, and advice on forks and core dumps, of which there are none.
    default:
      return -EINVAL;
  }
}

std::int64_t sys_msync(Task& task, const Arguments& arguments) {
  const auto [begin, end] = mapped_range(task, arguments[0], arguments[1]);
  task.memory().write_back(begin, end);
  return 0;
}

std::int64_t sys_mincore(Task& task, const Arguments& arguments) {
  const auto [begin, end] = mapped_range(task, arguments[0], arguments[1]);
  Address out = arguments[2];
  for (Address page = begin; page < end; page += riscv::page_bytes)
    task.memory().put(out++, task.memory().has_frame(page));
  return 0;
}

/// Nothing is ever swapped out, so all memory is as good as locked.
std::int64_t sys_mlock(Task& task, const Arguments& arguments) {
  mapped_range(task, riscv::page_of(arguments[0]), arguments[0] % riscv::page_bytes + arguments[1]);
  return 0;
}

std::int64_t sys_mlockall(Task& /*task*/, const Arguments& /*arguments*/) { return 0; }

/// Memory is sequentially consistent, so every barrier that a program can ask for holds already.
std::int64_t sys_membarrier(Task& /*task*/, const Arguments& arguments) {
  constexpr std::int64_t commands = 0x7f;
  if (arguments[0] == 0) return commands;
  return std::has_single_bit(arguments[0]) && (arguments[0] & commands) != 0 ? 0 : -EINVAL;
}

std::int64_t sys_flush_icache(Task& task, const Arguments& /*arguments*/) {
  task.memory().mmu().code_changed();
  return 0;
}

}  // namespace

std::span<const SystemCall> memory_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {214, "brk", "x", sys_brk},
      {215, "munmap", "xd", sys_munmap},
      {216, "mremap", "xddx", sys_mremap},
      {222, "mmap", "xdxxdx", sys_mmap},
      {226, "mprotect", "xdx", sys_mprotect},
      {227, "msync", "xdx", sys_msync},
      {228, "mlock", "xd", sys_mlock},
      {229, "munlock", "xd", sys_mlock},
      {230, "mlockall", "x", sys_mlockall},
      {231, "munlockall", "", sys_mlockall},
      {232, "mincore", "xdx", sys_mincore},
      {233, "madvise", "xdd", sys_madvise},
      {259, "riscv_flush_icache", "xxx", sys_flush_icache},
      {283, "membarrier", "dx", sys_membarrier},
  });
  return rows;
}

}  // namespace subutai::guest
