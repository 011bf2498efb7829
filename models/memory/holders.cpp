#include "models/memory/holders.hpp"

#include <algorithm>

namespace subutai::models {

void HolderTable::insert(Holders& holders, noc::Node cache) {
  if (contains(holders, cache)) return;
  const std::uint32_t number = number_of(cache);
  if (holders.count_ == 0) {
    place(holders, number);
  } else {
    if (holders.count_ == 1) give_vector(holders);
    words_[word_of(holders, number)] |= bit_of(number);
  }
  ++holders.count_;
}

void HolderTable::erase(Holders& holders, noc::Node cache) {
  if (!contains(holders, cache)) return;
  const std::uint32_t number = number_of(cache);
  if (holders.count_ > 1) words_[word_of(holders, number)] &= ~bit_of(number);
  if (holders.count_ != 2) {
    --holders.count_;
    return;
  }
  noc::Node last;
  for_each(holders, [&last](noc::Node holder) { last = holder; });
  clear(holders);
  insert(holders, last);
}

void HolderTable::clear(Holders& holders) {
  if (holders.count_ > 1) {
    std::fill_n(&words_[word_of(holders, 0)], vector_words_, 0);
    spare_vectors_.push_back(holders.place_);
  }
  holders = {};
}

void HolderTable::give_vector(Holders& holders) {
  const std::uint32_t only = holders.place_;
  if (spare_vectors_.empty()) {
    place(holders, words_.size() / vector_words_);
    words_.resize(words_.size() + vector_words_);
  } else {
    place(holders, spare_vectors_.back());
    spare_vectors_.pop_back();
  }
  words_[word_of(holders, only)] |= bit_of(only);
}

}  // namespace subutai::models
