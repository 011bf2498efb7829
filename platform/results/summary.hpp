#pragma once

#include <array>

#include "platform/json.hpp"

namespace subutai::platform {

/// How many objects the summary lists.
inline constexpr std::size_t summary_objects = 5;

/// A run's results for a person to read.
std::string summarize_results(const Json& results);

struct TimeAccount {
  const char* key;
  const char* label;
};
/// The parts of a thread's `total_ns`, in the order of guest::Account.
inline constexpr std::array<TimeAccount, 6> time_accounts = {{{"compute_ns", "compute"},
                                                              {"memory_ns", "memory"},
                                                              {"sync_ns", "synchronization"},
                                                              {"scheduler_ns", "scheduler"},
                                                              {"sleep_ns", "sleep"},
                                                              {"replay_stall_ns", "replay stall"}}};

/// The sum of one field over all threads of all applications.
double sum_over_threads(const Json& results, const char* key);
/// Whether this key of `operations` is a call into the library or the kernel.
bool is_call(std::string_view operation);
/// The object's name, after its application's number if there are several applications.
std::string object_label(const Json& results, const Json& object);
/// Says what the figures leave out if a trace has no memory accesses. Otherwise it is empty.
std::string note_on_accesses(const Json& results);

}  // namespace subutai::platform
