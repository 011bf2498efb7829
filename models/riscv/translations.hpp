#pragma once

#include <array>
#include <vector>

#include "models/memory/hit_table.hpp"
#include "models/memory_access.hpp"
#include "models/riscv/page_table.hpp"

namespace subutai::riscv {

class Engine;

/// An address space as its harts see it: the page table's recent answers, and who sleeps on which
/// line. Translating takes no simulated time, so this is no model of a TLB.
class Translations {
 public:
  explicit Translations(PageTable& pages);

  /// Null unless the page table has already allowed this use.
  const Page* recent(Address address, Use use) {
    const Entry& entry = entry_for(address);
    const bool is_allowed = entry.page == page_of(address) && (entry.uses >> index(use) & 1) != 0;
    return is_allowed ? &entry.where : nullptr;
  }
  /// Null if the use is not allowed. The answer stays in place until the next call.
  const Page* translate(Address address, Use use);
  void forget(Address begin, Address end);
  /// Changes with every forget(), and no two address spaces have the same.
  std::uint64_t mapping() const { return mapping_; }

  /// What harts hit in while they pass the caches by. It has whole pages.
  models::HitTable& untimed_hits() { return untimed_hits_; }
  /// The same while the caches are being warmed. These have the lines that the warmer has heard of
  /// since the running hart last caught up.
  models::HitTable& warmed_data() { return warmed_data_; }
  models::HitTable& warmed_code() { return warmed_code_; }

  // A store without timing takes no line from a sleeper's cache, so it has to call wake().
  void watch(Address line, Address physical, Engine& sleeper);
  void stop_watching(const Engine& sleeper);
  bool is_watched(Address page) const;
  /// Wakes the harts that watch any of these bytes.
  void wake(Address begin, Address end);
  void wake_physical(Address address);

 private:
  struct Entry {
    Address page = 0;
    std::uint8_t uses = 0;  ///< A bit for each that is allowed.
    Page where;
  };
  struct Watch {
    Address line = 0;
    Address physical = 0;
    Engine* sleeper = nullptr;
  };

  static constexpr std::size_t size = 16384;

  // The upper bits count too, since stacks and heaps lie at large powers of two from each other.
  Entry& entry_for(Address address) {
    const Address number = address / page_bytes;
    return entries_[(number + number / size * 61) % size];
  }

  PageTable& pages_;
  std::uint64_t mapping_;
  std::vector<Watch> watches_;  ///< By line, and then in the order of their coming.
  std::array<Entry, size> entries_{};
  models::HitTable untimed_hits_{page_bytes};
  models::HitTable warmed_data_{models::line_bytes}, warmed_code_{models::line_bytes};
};

}  // namespace subutai::riscv
