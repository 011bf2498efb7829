#pragma once

#include "sync_unit/controllers/controller.hpp"

namespace subutai::sync_unit {

/// Neoconditions, which are conditions without a mutex. The data word holds a sequence number that
/// every signal advances, and a thread waits only if the number is still the one that it read.
class NeoconditionController final : public Controller {
 public:
  NeoconditionController(Datapath& datapath, ControlEntries& entries)
      : Controller(datapath, entries), waiters_(datapath.layout) {}

  void allocate(const Request& request);
  void sequence(const Request& request);
  void wait(const Request& request);
  void signal(const Request& request);
  void broadcast(const Request& request);

 private:
  void advance_sequence(Pointer neocondition);
  void wake_first_waiter(Pointer neocondition, std::uint64_t paced_accesses);

  /// A copy of each queue's ends, because the thesis's times leave no access for reading them.
  PerEntry<Ends> waiters_;
};

}  // namespace subutai::sync_unit
