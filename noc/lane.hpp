#pragma once

#include <cstdint>
#include <vector>

#include "sim/types.hpp"

namespace subutai::noc {

/// The calendar of a straight run of links: a bit for each link and cycle, set once it is booked.
///
/// Each link's calendar is shifted by the time from that link to the lane's end. A packet that is
/// never held up therefore has the same *slot* on every link, and books them all with one mask.
class Lane {
 public:
  explicit Lane(std::uint32_t links) : page_words_(links + 1), words_(page_words_ * first_pages) {}

  /// Books `length` slots on each link from `first` up to, but without, `last`. On each link the
  /// packet takes the earliest free slots, starting from `slot`. Returns `slot` plus the time that
  /// it lost. Slots before `now` are forgotten.
  Cycles book(std::uint32_t first, std::uint32_t last, Cycles slot, Cycles length, Cycles now) {
    while (first < last) {
      if (length < page_slots) [[likely]] {
        first = book_while_free(first, last, slot, length, now);
        if (first == last) break;
      }
      slot = book_around_others(first++, slot, length, now);
    }
    return slot;
  }

 private:
  static constexpr Cycles page_slots = 64;
  static constexpr std::size_t first_pages = 4;

  /// Returns the first link on which one of the slots is taken, or `last`.
  std::uint32_t book_while_free(std::uint32_t link, std::uint32_t last, Cycles slot, Cycles length,
                                Cycles now) {
    const std::uint64_t run = (std::uint64_t{1} << length) - 1;
    const std::uint64_t mask = run << slot % page_slots;
    if (slot % page_slots + length > page_slots) {
      return book_across_pages(link, last, slot, run, now);
    }
    std::uint64_t* const booked = page(slot / page_slots, now);
    for (; link < last && (booked[link] & mask) == 0; ++link) booked[link] |= mask;
    return link;
  }
  std::uint32_t book_across_pages(std::uint32_t link, std::uint32_t last, Cycles slot,
                                  std::uint64_t run, Cycles now);
  Cycles book_around_others(std::uint32_t link, Cycles slot, Cycles length, Cycles now);

  /// A word for each link, about 64 slots. Asking for another page may move this one.
  std::uint64_t* page(std::uint64_t number, Cycles now) {
    std::uint64_t* const place = place_of(number);
    return *place == number ? place + 1 : open_page(number, now);
  }
  std::uint64_t* place_of(std::uint64_t number) {
    return &words_[(number & page_mask_) * page_words_];
  }
  std::uint64_t* open_page(std::uint64_t number, Cycles now);
  void grow(Cycles now);

  std::uint32_t page_words_;
  std::uint32_t page_mask_ = first_pages - 1;
  /// A ring of pages, each led by its number. It doubles when two pages in use want one place.
  std::vector<std::uint64_t> words_;
};

}  // namespace subutai::noc
