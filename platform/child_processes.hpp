#pragma once

#include <functional>
#include <vector>

#include "platform/json.hpp"

namespace subutai::platform {

struct Job {
  std::string name;  ///< Goes before the message of an error, unless it is empty.
  /// May report the fraction of its work that is done.
  std::function<Json(const std::function<void(double)>& progress)> work;
};

/// Runs each job in a forked process, as many at a time as there are cores: SystemC allows a
/// process only one simulation. If jobs fail, it throws an Error with the code and the message of
/// the first of them in `jobs`.
std::vector<Json> run_in_child_processes(const std::vector<Job>& jobs,
                                         const std::function<void(double)>& progress = {});

}  // namespace subutai::platform
