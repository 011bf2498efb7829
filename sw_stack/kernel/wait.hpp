#pragma once

#include "sim/types.hpp"

namespace subutai::guest {

/// Why a thread blocks. A wake-up names a reason too and ends no wait for another, so a thread may
/// block for one thing while the wake-up for a second is already on its way.
enum class WaitReason : std::uint8_t {
  Futex,
  Join,
  Sleep,
  Device,      ///< For a reply, in a driver.
  Library,     ///< In a queue that a back end keeps on the host.
  SystemCall,  ///< For a pipe, a signal or the like, in a program's system call.
  Workload,    ///< For something that only the workload knows of.
};

/// What may end a wait before its wake-up.
struct WaitLimits {
  Cycles deadline = never;
  bool interruptible = false;  ///< By Kernel::send_signal().
};

enum class WaitResult : std::uint8_t { Woken, TimedOut, Interrupted };

}  // namespace subutai::guest
