#pragma once

#include <bit>
#include <vector>

#include "noc/packet.hpp"

namespace subutai::models {

/// The L1 caches that hold a line. Only the HolderTable that filled it can say which they are.
class Holders {
 public:
  std::uint32_t size() const { return count_; }
  bool empty() const { return count_ == 0; }

 private:
  friend class HolderTable;

  std::uint32_t count_ : 12 = 0;
  /// The one holder's number or, for several, the number of their bit vector.
  std::uint32_t place_ : 20 = 0;
};

/// A bank's directory. It behaves as a full bit vector for each line, but only a line that has
/// several holders takes the host memory for one.
class HolderTable {
 public:
  /// The most lines and tiles that Holders has the bits for.
  static constexpr std::uint64_t max_lines = 1U << 20;
  static constexpr std::uint32_t max_tiles = 2047;

  explicit HolderTable(std::uint32_t tile_count) : vector_words_((2 * tile_count + 63) / 64) {}

  bool contains(Holders holders, noc::Node cache) const {
    const std::uint32_t number = number_of(cache);
    if (holders.count_ <= 1) return holders.count_ == 1 && holders.place_ == number;
    return (words_[word_of(holders, number)] & bit_of(number)) != 0;
  }

  void insert(Holders& holders, noc::Node cache);
  void erase(Holders& holders, noc::Node cache);
  void clear(Holders& holders);

  /// In order of tiles, and a tile's data cache first.
  void for_each(Holders holders, auto visit) const {
    if (holders.count_ == 1) visit(node_of(holders.place_));
    if (holders.count_ <= 1) return;
    for (std::uint32_t first = 0; first < 64 * vector_words_; first += 64) {
      for (std::uint64_t bits = words_[word_of(holders, first)]; bits != 0; bits &= bits - 1) {
        visit(node_of(first + std::countr_zero(bits)));
      }
    }
  }

 private:
  static std::uint32_t number_of(noc::Node cache) {
    return 2 * static_cast<std::uint32_t>(cache.tile) +
           (cache.endpoint == noc::Endpoint::L1Instruction ? 1 : 0);
  }
  static noc::Node node_of(std::uint32_t number) {
    return {static_cast<TileId>(number / 2),
            number % 2 == 0 ? noc::Endpoint::L1Data : noc::Endpoint::L1Instruction};
  }
  static std::uint64_t bit_of(std::uint32_t number) { return std::uint64_t{1} << number % 64; }
  std::size_t word_of(Holders holders, std::uint32_t number) const {
    return std::size_t{holders.place_} * vector_words_ + number / 64;
  }
  static void place(Holders& holders, std::size_t where) { holders.place_ = where % max_lines; }
  void give_vector(Holders& holders);

  std::uint32_t vector_words_;
  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> spare_vectors_;  ///< All their bits are zero.
};

}  // namespace subutai::models
