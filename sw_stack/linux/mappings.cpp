#include "sw_stack/linux/mappings.hpp"

#include "sw_stack/linux/layout.hpp"

namespace subutai::guest {

const Mapping* Mappings::find(Address address) const {
  const auto above = tree_.upper_bound(address);
  if (above == tree_.begin()) return nullptr;
  const Mapping& below = std::prev(above)->second;
  return address < below.end ? &below : nullptr;
}

bool Mappings::is_free(Address begin, Address end) const {
  const auto above = tree_.lower_bound(end);
  return above == tree_.begin() || std::prev(above)->second.end <= begin;
}

bool Mappings::covers(Address begin, Address end) const {
  while (begin < end) {
    const Mapping* mapping = find(begin);
    if (mapping == nullptr) return false;
    begin = mapping->end;
  }
  return true;
}

std::optional<Address> Mappings::find_room(std::uint64_t bytes) const {
  Address ceiling = layout::mappings_top;
  for (auto above = tree_.lower_bound(ceiling); above != tree_.begin();) {
    const Mapping& below = (--above)->second;
    if (below.end <= ceiling && ceiling - below.end >= bytes) break;
    ceiling = below.begin;
  }
  if (ceiling - layout::lowest < bytes) return std::nullopt;
  return ceiling - bytes;
}

void Mappings::add(const Mapping& mapping) {
  tree_.emplace(mapping.begin, mapping);
  join_at(mapping.end);
  join_at(mapping.begin);
}

std::vector<Mapping> Mappings::remove(Address begin, Address end) {
  split_at(begin);
  split_at(end);
  std::vector<Mapping> removed;
  for (auto next = tree_.lower_bound(begin); next != tree_.end() && next->first < end;) {
    removed.push_back(std::move(next->second));
    next = tree_.erase(next);
  }
  return removed;
}

void Mappings::split_at(Address address) {
  const Mapping* whole = find(address);
  if (whole == nullptr || whole->begin == address) return;
  Mapping upper = *whole;
  upper.file_offset = whole->offset_of(address);
  upper.begin = address;
  tree_.at(whole->begin).end = address;
  tree_.emplace(address, std::move(upper));
}

// Allocators grow their heaps a page at a time, and would otherwise leave a mapping for each step.
void Mappings::join_at(Address address) {
  const auto second = tree_.find(address);
  if (second == tree_.end() || second == tree_.begin()) return;
  Mapping& lower = std::prev(second)->second;
  const Mapping& upper = second->second;
  if (lower.end != address || lower.protection != upper.protection || lower.file != upper.file ||
      lower.shared != upper.shared || lower.may_write != upper.may_write ||
      lower.label != upper.label)
    return;
  if (lower.file != nullptr && lower.offset_of(address) != upper.file_offset) return;
  lower.end = upper.end;
  tree_.erase(second);
}

}  // namespace subutai::guest
