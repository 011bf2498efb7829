#pragma once

#include <vector>

#include "models/memory/message.hpp"

namespace subutai::models {

/// The data of a cache's lines, kept apart from their tags. A way gets room here only once it holds
/// something other than zeros. Few ever do, since a program's bytes are on the host and a trace
/// stores zeros.
class LineStore {
 public:
  /// A way's room. All ways start in the same one, which stays zero.
  enum class Room : std::uint32_t { Zeros };

  const LineData& read(Room room) const { return rooms_[index(room)]; }

  LineData& edit(Room& room) {
    if (room == Room::Zeros) [[unlikely]] {
      room = static_cast<Room>(rooms_.size());
      rooms_.emplace_back();
    }
    return rooms_[index(room)];
  }

  void write(Room& room, const LineData& data) {
    if (room != Room::Zeros || !is_zero(data)) edit(room) = data;
  }

  void apply(Room& room, MemoryAccess& access) {
    const std::size_t place = access.address % line_bytes / sizeof(Word);
    const Word word = access.apply_to(read(room)[place]);
    if (word != access.old_value) edit(room)[place] = word;
  }

 private:
  std::vector<LineData> rooms_{1};
};

}  // namespace subutai::models
