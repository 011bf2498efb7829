#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sw_stack/kernel/thread.hpp"
#include "sw_stack/workload/program_report.hpp"
#include "sw_stack/workload/stats.hpp"
#include "traces/time_base.hpp"

namespace subutai::guest {

class Process;

/// What only the workload can add to the results.
struct WorkloadReport {
  struct Interval {
    std::string from, to;  ///< The two marks.
    IntervalStats stats;
  };
  struct NeoconditionVerdict {
    std::string condition;
    bool converted = false;
    bool mutex_dropped = false;
    std::string reason;  ///< Why it was not converted, or why its mutex stays. Empty if neither.
  };

  std::string content_hash{};
  bool has_accesses = false;
  std::vector<std::string> warnings{};
  std::vector<Interval> intervals{};
  std::vector<NeoconditionVerdict> neoconditions{};
  ReplayStats replay{};
  std::optional<ProgramReport> program{};
  std::optional<traces::ThinnedFor> thinned_for{};
  std::optional<traces::TimeBase> time_base{};  ///< As the replay applied it.
  std::vector<std::string> notes{};  ///< What the user should know, though nothing went wrong.
};

/// What an application does: it adds threads and objects to its Process, and its threads call the
/// library. A workload that knows its future, as a trace does, may add them all before it starts
/// and pass on what it knows as ObjectHints. Any other adds them as it runs.
///
/// A workload counts its calls in Process::calls(). In particular it keeps `last_progress` up to
/// date, since sleepers count as deadlocked once that lies far back.
class Workload {
 public:
  virtual ~Workload() = default;

  /// The file that it came from, for messages. Its name in the results follows from this.
  virtual std::string source() const = 0;

  // The guest makes each of these three calls on every workload before it makes the next. They
  // take no simulated time, and may throw InputError.
  /// Adds the threads that are known ahead. The process has no library and no object table yet.
  virtual void add_threads(Process& process) = 0;
  /// Adds the objects that are known ahead.
  virtual void add_objects() {}
  /// Checks the workload against the cores that the back ends have left to applications.
  virtual void check_cores() const {}

  /// Starts the threads that nobody creates. The scheduling policy decides when.
  virtual void start() = 0;

  // For finding and describing a deadlock, beyond what the ledger knows.
  /// Whether the workload knows that the thread cannot go on until another one does.
  virtual bool holds_back(const Thread& /*thread*/) const { return false; }
  /// What the thread waits for, as in "a signal on condition 'c'". Empty to let the ledger say.
  virtual std::string describe_wait(const Thread& /*thread*/) const { return ""; }
  /// Where the thread is, as in "file:line".
  virtual std::string place_of(const Thread& /*thread*/) const { return source(); }
  /// A sentence to end the report with, if the deadlock may not be the program's fault.
  virtual std::string doubt_about_deadlock() const { return ""; }

  /// How many instructions it has executed so far, if it is a program.
  virtual std::uint64_t instructions() const { return 0; }
  /// Once it has ended.
  virtual WorkloadReport report() const { return {}; }
};

using Workloads = std::vector<std::unique_ptr<Workload>>;

}  // namespace subutai::guest
