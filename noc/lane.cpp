#include "noc/lane.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace subutai::noc {

std::uint32_t Lane::book_across_pages(std::uint32_t link, std::uint32_t last, Cycles slot,
                                      std::uint64_t run, Cycles now) {
  const std::uint64_t number = slot / page_slots;
  page(number, now);
  std::uint64_t* const next = page(number + 1, now);
  std::uint64_t* const booked = place_of(number) + 1;
  const std::uint64_t mask = run << slot % page_slots;
  const std::uint64_t next_mask = run >> (page_slots - slot % page_slots);
  for (; link < last && ((booked[link] & mask) | (next[link] & next_mask)) == 0; ++link) {
    booked[link] |= mask;
    next[link] |= next_mask;
  }
  return link;
}

// The packet leaves no free slot behind it, so no packet that comes later can overtake it.
Cycles Lane::book_around_others(std::uint32_t link, Cycles slot, Cycles length, Cycles now) {
  constexpr std::uint64_t all = ~std::uint64_t{0};
  std::uint64_t allowed = all << slot % page_slots;
  Cycles missing = length;
  for (std::uint64_t number = slot / page_slots;; ++number, allowed = all) {
    std::uint64_t& booked = page(number, now)[link];
    while (const std::uint64_t vacant = ~booked & allowed) {
      const int start = std::countr_zero(vacant);
      const Cycles taken = std::min<Cycles>(std::countr_one(vacant >> start), missing);
      booked |= all >> (page_slots - taken) << start;
      missing -= taken;
      if (missing == 0) return number * page_slots + start + taken - length;
    }
  }
}

std::uint64_t* Lane::open_page(std::uint64_t number, Cycles now) {
  const auto in_use = [&](const std::uint64_t* place) {
    return *place >= now / page_slots && (*place & page_mask_) == (number & page_mask_);
  };
  while (in_use(place_of(number))) grow(now);
  std::uint64_t* const place = place_of(number);
  *place = number;
  std::fill_n(place + 1, page_words_ - 1, 0);
  return place + 1;
}

[[gnu::noinline]] void Lane::grow(Cycles now) {
  const std::vector old = std::exchange(words_, std::vector<std::uint64_t>(2 * words_.size()));
  const std::uint32_t old_mask = std::exchange(page_mask_, 2 * page_mask_ + 1);
  for (std::size_t position = 0; position <= old_mask; ++position) {
    const std::uint64_t* const place = &old[position * page_words_];
    // A place that was never used has the number 0, which belongs in the first place only.
    if (*place < now / page_slots || (*place & old_mask) != position) continue;
    std::copy_n(place, page_words_, place_of(*place));
  }
}

}  // namespace subutai::noc
