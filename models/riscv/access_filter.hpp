#pragma once

#include <vector>

#include "models/memory/hit_table.hpp"
#include "models/memory_access.hpp"

namespace subutai::riscv {

/// A direct-mapped cache of a few lines, which keeps a hit table from holding any others. Every
/// access that would miss in it therefore takes the hart's slow path, where it can be observed, and
/// the fast path needs no test.
///
/// An access that hits here is to the most recently used line of its set in every cache whose sets
/// are a multiple of these. Leaving it out changes none of that cache's misses (Puzak, 1985).
class AccessFilter {
 public:
  explicit AccessFilter(std::uint32_t sets) : lines_(sets, models::HitTable::no_tag) {}

  /// For a virtual line that has just entered the table.
  void admit(Address line, Address physical, models::HitTable& table) {
    Address& slot = lines_[physical / models::line_bytes % lines_.size()];
    if (slot != line) evict(std::exchange(slot, line), table);
  }
  void flush(models::HitTable& table) {
    for (Address& slot : lines_) evict(std::exchange(slot, models::HitTable::no_tag), table);
  }

 private:
  static void evict(Address line, models::HitTable& table) {
    if (line == models::HitTable::no_tag) return;
    if (auto& entry = table.entry_for(line); entry.load_tag == line) table.remove(entry);
  }

  std::vector<Address> lines_;
};

}  // namespace subutai::riscv
