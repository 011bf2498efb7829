// The calls that wait for any of several files.

#include <ctime>

#include "sw_stack/linux/files/calls.hpp"
#include "sw_stack/linux/files/epoll.hpp"
#include "sw_stack/linux/linux_process.hpp"

namespace subutai::guest::vfs {
namespace {

/// A limit on a wait, counted from the start of the call.
class Timeout {
 public:
  Timeout(const Task& task, std::optional<Timespec> length) : process_(task.process()) {
    if (!length) return;
    require(length->seconds >= 0 && length->nanoseconds >= 0 && length->nanoseconds < second,
            EINVAL);
    if (length->seconds > longest_seconds) return;
    const std::int64_t nanoseconds = length->seconds * second + length->nanoseconds;
    end_ = now() + nanoseconds;
    deadline_ =
        nanoseconds == 0 ? 0 : process_.deadline_at(CLOCK_MONOTONIC, end_ / second, end_ % second);
  }

  Cycles deadline() const { return deadline_; }
  Timespec remaining() const {
    const std::int64_t left = std::max<std::int64_t>(end_ - now(), 0);
    return {left / second, left % second};
  }

 private:
  static constexpr std::int64_t second = 1'000'000'000;
  static constexpr std::int64_t longest_seconds = 100'000'000;  // Three years are for ever.

  std::int64_t now() const { return process_.nanoseconds_on(CLOCK_MONOTONIC); }

  const LinuxProcess& process_;
  std::int64_t end_ = 0;
  Cycles deadline_ = never;
};

std::optional<Timespec> timespec_at(const Task& task, Address from) {
  return from == 0 ? std::nullopt : std::optional(task.memory().get<Timespec>(from));
}

void mask_signals(Task& task, Address mask, std::uint64_t size) {
  if (mask == 0) return;
  require(size == sizeof(std::uint64_t), EINVAL);
  task.mask_signals_for_call(task.memory().get<std::uint64_t>(mask));
}

/// As `ppoll` and `pselect6` wait: they leave the time that was left in their timeout.
void wait_and_count_down(Task& task, std::string_view what, const std::function<bool()>& ready,
                         Address timeout_address) {
  const Timeout timeout(task, timespec_at(task, timeout_address));
  int error = 0;
  try {
    view_of(task).sleepers.wait_until(task, what, ready, timeout.deadline());
  } catch (const SystemCallError& thrown) {
    error = thrown.number;
  }
  if (timeout.deadline() != never && timeout.deadline() != 0)
    task.memory().put(timeout_address, timeout.remaining());
  require(error == 0, error);
}

std::uint32_t events_of(const Descriptors& descriptors, int descriptor) {
  const std::shared_ptr<OpenFile> file = descriptors.find(descriptor);
  return file ? file->events() : poll_invalid;
}

std::int64_t sys_ppoll(Task& task, const Arguments& a) {
  require(as_flags(a[1]) <= Descriptors::limit, EINVAL);
  std::vector<PollEntry> entries(as_flags(a[1]));
  task.memory().read(a[0], std::as_writable_bytes(std::span(entries)));
  const Descriptors& descriptors = view_of(task).descriptors;
  std::int64_t count = 0;
  const auto scan = [&] {
    count = 0;
    for (PollEntry& entry : entries) {
      const std::uint32_t wanted = entry.wanted | poll_error | poll_hang_up | poll_invalid;
      const std::uint32_t events =
          entry.descriptor < 0 ? 0 : events_of(descriptors, entry.descriptor);
      entry.returned = static_cast<std::uint16_t>(events & wanted);
      if (entry.returned != 0) ++count;
    }
    return count > 0;
  };
  mask_signals(task, a[3], a[4]);
  wait_and_count_down(task, entries.empty() ? "a signal" : "a descriptor, in poll", scan, a[2]);
  task.memory().write(a[0], std::as_bytes(std::span(entries)));
  return count;
}

/// One of the three sets of `pselect6`.
class SelectSet {
 public:
  SelectSet(const Task& task, Address address, int size, std::uint32_t events)
      : address_(address), events_(events), words_(address == 0 ? 0 : (size + 63) / 64) {
    task.memory().read(address, std::as_writable_bytes(std::span(words_)));
    for (int descriptor = 0; address != 0 && descriptor < size; ++descriptor) {
      if ((words_[descriptor / 64] >> descriptor % 64 & 1) == 0) continue;
      file_of(task, descriptor);
      members_.push_back(descriptor);
    }
  }

  /// Returns how many members are ready.
  int scan(const Descriptors& descriptors) {
    std::ranges::fill(words_, 0);
    int count = 0;
    for (const int member : members_) {
      if ((events_of(descriptors, member) & events_) == 0) continue;
      words_[member / 64] |= std::uint64_t{1} << member % 64;
      ++count;
    }
    return count;
  }
  void store(AddressSpace& memory) const {
    memory.write(address_, std::as_bytes(std::span(words_)));
  }

 private:
  Address address_;
  std::uint32_t events_;
  std::vector<std::uint64_t> words_;
  std::vector<int> members_;
};

std::int64_t sys_pselect6(Task& task, const Arguments& a) {
  require(as_int(a[0]) >= 0, EINVAL);
  const int size = std::min(as_int(a[0]), Descriptors::limit);
  std::array sets{SelectSet(task, a[1], size, poll_in | poll_hang_up | poll_error),
                  SelectSet(task, a[2], size, poll_out | poll_error),
                  SelectSet(task, a[3], size, poll_priority)};
  std::int64_t count = 0;
  const auto scan = [&] {
    count = 0;
    for (SelectSet& set : sets) count += set.scan(view_of(task).descriptors);
    return count > 0;
  };
  if (a[5] != 0) {
    const auto mask = task.memory().get<Iovec>(a[5]);
    mask_signals(task, mask.base, mask.length);
  }
  wait_and_count_down(task, "a descriptor, in select", scan, a[4]);
  for (const SelectSet& set : sets) set.store(task.memory());
  return count;
}

std::shared_ptr<Epoll> epoll_of(const Task& task, std::uint64_t descriptor) {
  std::shared_ptr<Epoll> epoll = std::dynamic_pointer_cast<Epoll>(file_of(task, descriptor));
  require(epoll != nullptr, EINVAL);
  return epoll;
}

std::int64_t sys_epoll_create1(Task& task, const Arguments& a) {
  require((as_flags(a[0]) & ~o_close_on_exec) == 0, EINVAL);
  return view_of(task).descriptors.add(std::make_shared<Epoll>(), as_flags(a[0]));
}

std::int64_t sys_epoll_ctl(Task& task, const Arguments& a) {
  const Epoll::Operation operation{as_flags(a[1])};
  const EpollEvent wanted =
      operation == Epoll::Operation::Remove ? EpollEvent{} : task.memory().get<EpollEvent>(a[3]);
  epoll_of(task, a[0])->control(operation, as_int(a[2]), file_of(task, a[2]), wanted);
  return 0;
}

std::int64_t wait_for_epoll(Task& task, const Arguments& a, std::optional<Timespec> length) {
  require(as_int(a[2]) > 0, EINVAL);
  const std::shared_ptr<Epoll> epoll = epoll_of(task, a[0]);
  const Timeout timeout(task, length);
  mask_signals(task, a[4], a[5]);
  view_of(task).sleepers.wait_until(
      task, "a descriptor, in epoll", [&] { return epoll->events() != 0; }, timeout.deadline());
  const std::vector<EpollEvent> events = epoll->take_events(as_flags(a[2]));
  task.memory().write(a[1], std::as_bytes(std::span(events)));
  return std::ssize(events);
}

std::int64_t sys_epoll_pwait(Task& task, const Arguments& a) {
  const std::int64_t milliseconds = as_int(a[3]);
  if (milliseconds < 0) return wait_for_epoll(task, a, {});
  return wait_for_epoll(task, a, Timespec{milliseconds / 1000, milliseconds % 1000 * 1'000'000});
}

std::int64_t sys_epoll_pwait2(Task& task, const Arguments& a) {
  return wait_for_epoll(task, a, timespec_at(task, a[3]));
}

}  // namespace

std::span<const SystemCall> poll_calls() {
  static constexpr auto rows = std::to_array<SystemCall>({
      {20, "epoll_create1", "x", sys_epoll_create1},
      {21, "epoll_ctl", "dddx", then_wake<sys_epoll_ctl>},
      {22, "epoll_pwait", "dxddxd", sys_epoll_pwait},
      {72, "pselect6", "dxxxxx", sys_pselect6},
      {73, "ppoll", "xdxxd", sys_ppoll},
      {441, "epoll_pwait2", "dxdxxd", sys_epoll_pwait2},
  });
  return rows;
}

}  // namespace subutai::guest::vfs
