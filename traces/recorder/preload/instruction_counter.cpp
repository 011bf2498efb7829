#include "traces/recorder/preload/instruction_counter.hpp"

#include <linux/perf_event.h>

#include <utility>

#include "traces/recorder/preload/system.hpp"

namespace subutai::recorder {

bool InstructionCounter::open() {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_HARDWARE;
  event.config = PERF_COUNT_HW_INSTRUCTIONS;
  event.pinned = 1;  // It never takes turns with other events, which would make it an estimate.
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  const long file = libc().syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (file < 0) return false;
  page_ = static_cast<perf_event_mmap_page*>(
      as_mapping(libc().syscall(SYS_mmap, nullptr, page_bytes, PROT_READ, MAP_SHARED, file, 0L)));
  close_file(static_cast<int>(file));
  if (!lap()) close();
  return page_ != nullptr;
}

void InstructionCounter::close() {
  if (page_ != nullptr) unmap_memory(std::exchange(page_, nullptr), page_bytes);
}

std::optional<std::uint64_t> InstructionCounter::lap() {
  const std::optional<std::uint64_t> count = read();
  if (!count || *count < last_) return std::nullopt;
  return *count - std::exchange(last_, *count);
}

// perf_event_open(2) gives the protocol. The kernel changes `lock` whenever it moves the counter.
std::optional<std::uint64_t> InstructionCounter::read() const {
#ifdef __x86_64__
  for (const volatile perf_event_mmap_page* page = page_; page != nullptr;) {
    const std::uint32_t version = page->lock;
    const std::uint32_t index = page->index;
    // The two times differ once the thread has run on a kind of core that lacks this counter.
    const bool whole =
        page->cap_user_rdpmc != 0 && index != 0 && page->time_running == page->time_enabled;
    std::int64_t count = page->offset;
    if (whole) {
      std::uint32_t low = 0, high = 0;
      asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
      // The register is a signed number of `pmc_width` bits.
      const int unused = 64 - page->pmc_width;
      count += static_cast<std::int64_t>((std::uint64_t{high} << 32 | low) << unused) >> unused;
    }
    if (page->lock != version) continue;
    if (!whole) break;
    return count;
  }
#endif
  return std::nullopt;
}

}  // namespace subutai::recorder
