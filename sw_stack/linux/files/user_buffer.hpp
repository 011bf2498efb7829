#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sw_stack/linux/address_space.hpp"
#include "sw_stack/linux/files/abi.hpp"
#include "sw_stack/linux/files/host_io.hpp"

namespace subutai::guest::vfs {

/// The program's memory that one read fills or one write drains, from front to back.
class UserBuffer {
 public:
  UserBuffer(AddressSpace& memory, std::vector<Iovec> parts)
      : memory_(memory), parts_(std::move(parts)) {
    constexpr std::uint64_t most_in_one_call = 0x7ffff000;  // As in Linux.
    for (const Iovec& part : parts_)
      size_ = std::min(size_ + as_offset(part.length), most_in_one_call);
  }

  std::size_t done() const { return done_; }
  std::size_t remaining() const { return size_ - done_; }
  /// Room on the host for the next piece. It is empty at the end.
  std::span<std::byte> next_piece(std::size_t at_most = transfer_bytes) {
    piece_.resize(std::min({remaining(), at_most, transfer_bytes}));
    return piece_;
  }

  void fill(std::span<const std::byte> bytes) {
    advance(bytes, [&](Address to, auto part) { memory_.write(to, part); });
  }
  /// Hands the next piece to `use`. It counts as done only if that returns.
  void drain(std::size_t at_most, auto use) {
    const std::span<std::byte> piece = next_piece(at_most);
    advance(piece, [&](Address from, auto part) { memory_.read(from, part); });
    done_ -= piece.size();
    use(std::span<const std::byte>(piece));
    done_ += piece.size();
  }

 private:
  void advance(auto bytes, auto copy) {
    for (auto rest = bytes; !rest.empty();) {
      Iovec& part = parts_[current_];
      const std::size_t count = std::min<std::uint64_t>(rest.size(), part.length);
      if (count > 0) copy(part.base, rest.first(count));
      part = {part.base + count, part.length - count};
      if (part.length == 0) ++current_;
      rest = rest.subspan(count);
    }
    done_ += bytes.size();
  }

  AddressSpace& memory_;
  std::vector<Iovec> parts_;
  std::size_t current_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t done_ = 0;
  std::vector<std::byte> piece_;
};

}  // namespace subutai::guest::vfs
