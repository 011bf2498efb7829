#pragma once

#include <string>

#include "sw_stack/workload/process.hpp"

namespace subutai::guest {

/// Far longer than any wake-up takes to cross the chip.
inline constexpr Cycles wakeup_horizon = 100'000'000;

/// Whether none of the process's threads can ever go on, judged by the ledger. Timers and
/// background traffic keep the wheel turning, so an empty wheel is not the only sign of a deadlock.
/// `quiet_cycles` have passed since any thread finished an event.
bool is_stuck(const Process& process, Cycles quiet_cycles);

/// One line for each waiting thread, or run of threads alike: what it waits for, and who has that.
std::string describe_waiting_threads(const Process& process);

/// Such as "mutex 'm', held by thread 3".
std::string describe_lock(const Process& process, const SyncObject& lock);

}  // namespace subutai::guest
