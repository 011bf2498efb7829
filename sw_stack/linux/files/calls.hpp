#pragma once

#include "sw_stack/linux/address_space.hpp"
#include "sw_stack/linux/files/files.hpp"
#include "sw_stack/linux/files/view.hpp"
#include "sw_stack/linux/task.hpp"

namespace subutai::guest::vfs {

inline View& view_of(const Task& task) { return task.files().view(); }

inline std::shared_ptr<OpenFile> file_of(const Task& task, std::uint64_t descriptor) {
  return view_of(task).descriptors.get(as_int(descriptor));
}

/// Of a descriptor and the address of a path.
inline Lookup look_up(const Task& task, std::uint64_t folder, Address path, bool follow_last_link) {
  return view_of(task).look_up(as_int(folder), task.memory().read_string(path), follow_last_link);
}

/// For the row of a call that may make a file ready, even if it fails after all.
template <auto Call>
std::int64_t then_wake(Task& task, const Arguments& arguments) {
  std::int64_t result = 0;
  try {
    result = Call(task, arguments);
  } catch (const SystemCallError& error) {
    result = -error.number;
  }
  view_of(task).sleepers.wake_ready(task);
  return result;
}

std::span<const SystemCall> transfer_calls();
std::span<const SystemCall> descriptor_calls();
std::span<const SystemCall> path_calls();
std::span<const SystemCall> status_calls();
std::span<const SystemCall> pipe_calls();
std::span<const SystemCall> poll_calls();

}  // namespace subutai::guest::vfs
