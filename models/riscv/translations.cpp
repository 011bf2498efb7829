#include "models/riscv/translations.hpp"

#include <atomic>

#include "models/riscv/engine.hpp"

namespace subutai::riscv {
namespace {

std::uint64_t new_mapping() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

}  // namespace

Translations::Translations(PageTable& pages) : pages_(pages), mapping_(new_mapping()) {}

const Page* Translations::translate(Address address, Use use) {
  if (const Page* page = recent(address, use)) return page;
  const std::optional<Page> page = pages_.translate(page_of(address), use);
  if (!page) return nullptr;
  Entry& entry = entry_for(address);
  if (entry.page != page_of(address)) entry.uses = 0;
  entry = {page_of(address), static_cast<std::uint8_t>(entry.uses | 1U << index(use)), *page};
  return &entry.where;
}

// Every hit table is emptied, even for a page that is not among the recent ones here: a table's
// entry may be older than they are.
void Translations::forget(Address begin, Address end) {
  const auto drop = [&](Entry& entry) {
    if (entry.page >= page_of(begin) && entry.page < end) entry.uses = 0;
  };
  if (end - begin < size * page_bytes) {
    for (Address page = page_of(begin); page < end; page += page_bytes) drop(entry_for(page));
  } else {
    std::ranges::for_each(entries_, drop);
  }
  mapping_ = new_mapping();
  wake(begin, end);
}

void Translations::watch(Address line, Address physical, Engine& sleeper) {
  watches_.insert(std::ranges::upper_bound(watches_, line, {}, &Watch::line),
                  {line, physical, &sleeper});
  untimed_hits_.entry_for(line).store_tag = models::HitTable::no_tag;
}

void Translations::stop_watching(const Engine& sleeper) {
  std::erase_if(watches_, [&](const Watch& watch) { return watch.sleeper == &sleeper; });
}

bool Translations::is_watched(Address page) const {
  const auto first = std::ranges::lower_bound(watches_, page, {}, &Watch::line);
  return first != watches_.end() && page_of(first->line) == page;
}

void Translations::wake(Address begin, Address end) {
  auto watch = std::ranges::lower_bound(watches_, models::line_of(begin), {}, &Watch::line);
  for (; watch != watches_.end() && watch->line < end; ++watch) watch->sleeper->wake();
}

void Translations::wake_physical(Address address) {
  for (const Watch& watch : watches_) {
    if (watch.physical == models::line_of(address)) watch.sleeper->wake();
  }
}

}  // namespace subutai::riscv
