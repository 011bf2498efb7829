#pragma once

#include <cstdint>
#include <optional>

struct perf_event_mmap_page;  // NOLINT(readability-identifier-naming): the name is Linux's.

namespace subutai::recorder {

/// Counts the instructions that one thread retires outside the kernel. Only that thread may use it.
///
/// It holds the kernel's counter by a mapping alone, since a program may close descriptors that it
/// does not know. So it reads the processor's register directly, which Linux allows on x86-64.
class InstructionCounter {
 public:
  /// False if the kernel offers no counter that can be read in this way.
  bool open();
  void close();

  /// The instructions since the last call. Empty if the counter is not open, or has missed some.
  std::optional<std::uint64_t> lap();

 private:
  std::optional<std::uint64_t> read() const;

  perf_event_mmap_page* page_ = nullptr;
  std::uint64_t last_ = 0;
};

}  // namespace subutai::recorder
