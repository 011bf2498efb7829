#include "sw_stack/linux/files/streams.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "sw_stack/linux/files/user_buffer.hpp"

namespace subutai::guest::vfs {

InputStream::InputStream(const Invocation& invocation)
    : OpenFile(Kind::Pipe, o_read_only), invocation_(invocation) {
  struct stat status{};
  if (!invocation.read_input && ::fstat(invocation.input, &status) == 0 && S_ISREG(status.st_mode))
    host_offset_ = ::lseek(invocation.input, 0, SEEK_CUR);
}

void InputStream::read(Task& /*task*/, UserBuffer& to, std::uint64_t& /*offset*/) {
  was_read_ = true;
  while (!ended_ && to.remaining() > 0) {
    const std::span<std::byte> room = to.next_piece();
    const auto piece = room.first(take(room));
    ended_ = piece.size() < room.size();
    digest_.add(piece);
    to.fill(piece);
  }
}

std::size_t InputStream::take(std::span<std::byte> to) {
  if (!invocation_.read_input) {
    const std::size_t count = read_fully(invocation_.input, to, host_offset_);
    if (host_offset_) *host_offset_ += count;
    return count;
  }
  std::size_t done = 0;
  while (done < to.size()) {
    const std::size_t count = invocation_.read_input(to.subspan(done));
    if (count == 0) break;
    done += count;
  }
  return done;
}

void OutputStream::write(Task& /*task*/, UserBuffer& from, std::uint64_t& /*offset*/) {
  while (from.remaining() > 0) {
    from.drain(transfer_bytes, [&](auto piece) {
      write_fully(host_descriptor_, piece);
      digest_.add(piece);
    });
  }
}

}  // namespace subutai::guest::vfs
