#pragma once

#include "sw_stack/program/call.hpp"

namespace subutai::guest {

/// The lock at an address, which is made at its first use. Null if it is the C library's own.
///
/// A static initializer begins a lock's life without any call, as `std::mutex` does. So each lock
/// gets a mark in a word that glibc leaves unused, and one that has lost its mark is new.
inline SyncObject* use_static_object(Call& call, Address address, ObjectKind kind,
                                     Address mark_offset) {
  constexpr std::uint32_t mark = 0x5b7a1;
  AddressSpace& memory = call.task.memory();
  const auto has_mark = [&](const SyncObject&) {
    return memory.get<std::uint32_t>(address + mark_offset) == mark;
  };
  if (SyncObject* known = call.objects.find_current(call.task, address, kind, has_mark))
    return known;
  if (call.state.c_library.owns(address)) return nullptr;
  memory.put(address + mark_offset, mark);
  return &call.objects.add(call.task, address, {kind});
}

}  // namespace subutai::guest
