// Pipes and event counters, through which the threads of a program wake each other.

#include <cstring>
#include <deque>

#include "sw_stack/linux/files/calls.hpp"
#include "sw_stack/linux/files/user_buffer.hpp"

namespace subutai::guest::vfs {
namespace {

void await(Task& task, const OpenFile& file, std::string_view what,
           const std::function<bool()>& ready) {
  if (file.flags() & o_nonblock)
    require(ready(), EAGAIN);
  else
    view_of(task).sleepers.wait_until(task, what, ready);
}

struct Pipe {
  std::size_t room() const { return pipe_capacity_bytes - bytes.size(); }

  std::deque<std::byte> bytes;
  bool has_reader = true;
  bool has_writer = true;
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
};

class ReadEnd final : public OpenFile {
 public:
  ReadEnd(std::shared_ptr<Pipe> pipe, std::uint32_t flags)
      : OpenFile(Kind::Pipe, flags | o_read_only), pipe_(std::move(pipe)) {}
  ~ReadEnd() override {
    pipe_->has_reader = false;
    ++pipe_->reads;
  }

  void read(Task& task, UserBuffer& to, std::uint64_t& /*offset*/) override {
    await(task, *this, "data in a pipe", [this] { return events() != 0; });
    std::deque<std::byte>& bytes = pipe_->bytes;
    const std::span<std::byte> piece = to.next_piece(bytes.size());
    std::copy_n(bytes.begin(), piece.size(), piece.begin());
    to.fill(piece);
    bytes.erase(bytes.begin(), bytes.begin() + std::ssize(piece));
    ++pipe_->reads;
  }
  std::uint32_t events() const override {
    return (pipe_->bytes.empty() ? 0 : poll_in) | (pipe_->has_writer ? 0 : poll_hang_up);
  }
  std::optional<std::uint64_t> edges() const override { return pipe_->writes; }
  std::uint64_t bytes_waiting() const override { return pipe_->bytes.size(); }

 private:
  std::shared_ptr<Pipe> pipe_;
};

class WriteEnd final : public OpenFile {
 public:
  WriteEnd(std::shared_ptr<Pipe> pipe, std::uint32_t flags)
      : OpenFile(Kind::Pipe, flags | o_write_only), pipe_(std::move(pipe)) {}
  ~WriteEnd() override {
    pipe_->has_writer = false;
    ++pipe_->writes;
  }

  void write(Task& task, UserBuffer& from, std::uint64_t& /*offset*/) override {
    const std::size_t needed = from.remaining() <= pipe_atomic_bytes ? from.remaining() : 1;
    while (from.remaining() > 0) {
      await(task, *this, "room in a pipe",
            [&] { return pipe_->room() >= needed || !pipe_->has_reader; });
      require(pipe_->has_reader, EPIPE);
      from.drain(pipe_->room(), [&](auto piece) {
        pipe_->bytes.insert(pipe_->bytes.end(), piece.begin(), piece.end());
      });
      ++pipe_->writes;
    }
  }
  std::uint32_t events() const override {
    return (pipe_->room() >= pipe_atomic_bytes ? poll_out : 0) |
           (pipe_->has_reader ? 0 : poll_error);
  }
  std::optional<std::uint64_t> edges() const override { return pipe_->reads; }
  std::uint64_t bytes_waiting() const override { return pipe_->bytes.size(); }

 private:
  std::shared_ptr<Pipe> pipe_;
};

class EventCounter final : public OpenFile {
 public:
  static constexpr std::uint32_t as_semaphore = 1;

  EventCounter(std::uint32_t count, std::uint32_t flags)
      : OpenFile(Kind::Anonymous, (flags & o_nonblock) | o_read_write),
        count_(count),
        is_semaphore_((flags & as_semaphore) != 0) {}

  void read(Task& task, UserBuffer& to, std::uint64_t& /*offset*/) override {
    require(to.remaining() >= sizeof count_, EINVAL);
    await(task, *this, "an eventfd", [this] { return count_ > 0; });
    const std::uint64_t taken = is_semaphore_ ? 1 : count_;
    to.fill(std::as_bytes(std::span(&taken, 1)));
    count_ -= taken;
    ++changes_;
  }
  void write(Task& task, UserBuffer& from, std::uint64_t& /*offset*/) override {
    require(from.remaining() >= sizeof count_, EINVAL);
    from.drain(sizeof count_, [&](auto piece) {
      std::uint64_t added = 0;
      std::memcpy(&added, piece.data(), sizeof added);
      require(added <= largest_count, EINVAL);
      await(task, *this, "room in an eventfd", [&] { return added <= largest_count - count_; });
      count_ += added;
      ++changes_;
    });
  }
  std::uint32_t events() const override {
    return (count_ > 0 ? poll_in : 0) | (count_ < largest_count ? poll_out : 0);
  }
  std::optional<std::uint64_t> edges() const override { return changes_; }

 private:
  static constexpr std::uint64_t largest_count = ~std::uint64_t{1};

  std::uint64_t count_;
  bool is_semaphore_;
  std::uint64_t changes_ = 0;
};

std::int64_t sys_pipe2(Task& task, const Arguments& a) {
  const std::uint32_t flags = as_flags(a[1]);
  require((flags & ~(o_nonblock | o_close_on_exec)) == 0, EINVAL);
  Descriptors& descriptors = view_of(task).descriptors;
  const int reader = descriptors.lowest_free();
  const int writer = descriptors.lowest_free(reader + 1);
  task.memory().put(a[0], std::array{reader, writer});
  const auto pipe = std::make_shared<Pipe>();
  descriptors.put(reader, std::make_shared<ReadEnd>(pipe, flags), flags);
  descriptors.put(writer, std::make_shared<WriteEnd>(pipe, flags), flags);
  return 0;
}

std::int64_t sys_eventfd2(Task& task, const Arguments& a) {
  const std::uint32_t flags = as_flags(a[1]);
  require((flags & ~(o_nonblock | o_close_on_exec | EventCounter::as_semaphore)) == 0, EINVAL);
  return view_of(task).descriptors.add(std::make_shared<EventCounter>(as_flags(a[0]), flags),
                                       flags);
}

}  // namespace

std::span<const SystemCall> pipe_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {19, "eventfd2", "dx", sys_eventfd2},
      {59, "pipe2", "xx", sys_pipe2},
  });
  return rows;
}

}  // namespace subutai::guest::vfs
