#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "sync_unit/attendance.hpp"
#include "sync_unit/queues.hpp"
#include "sync_unit/stats.hpp"

namespace subutai::sync_unit {

/// A reply, and when it leaves: `after` cycles into the request that caused it.
struct TimedReply {
  Message message;
  Cycles after = 0;
};

/// What serving one request took and produced. The spans are valid until the next request.
struct Service {
  std::uint64_t accesses = 0;
  std::uint64_t steps = 0;
  Cycles busy_cycles = 0;
  std::span<const TimedReply> replies;
  std::span<const TileId> released_cores;  ///< Where a reply of type Released goes.
  std::uint64_t idle_accesses = 0;  ///< Of `accesses`, those that only keep the thesis's pace.
};

/// Synchronization objects on one scratchpad. It knows nothing of the mesh or the wheel.
/// state_machine.cpp has the entries and the dispatch; each kind of object has a file of requests.
/// This is the thesis's machine. A variant overrides some of its requests: see variants.cpp.
class StateMachine {
 public:
  static constexpr Cycles entry_cycles = 4;
  static constexpr Cycles exit_cycles = 1;

  StateMachine(TileId tile, const UnitParams& params, const Layout& layout);
  StateMachine(const StateMachine&) = delete;
  StateMachine& operator=(const StateMachine&) = delete;
  virtual ~StateMachine() = default;

  Service serve(const Message& request);

  const Scratchpad& scratchpad() const { return scratchpad_; }
  const Queues& queues() const { return queues_; }
  const Gauge& control_entries_held() const { return control_entries_held_; }
  const ExtensionStats& extension_stats() const { return extension_stats_; }

 protected:
  /// Flip-flops beside each control entry, for checks that must cost no access.
  struct Status {
    std::uint64_t frees = 0;
    bool of_outsider = false;
    ObjectId mutex{};  ///< A condition's.
    bool ever_reclaimed = false;
    std::optional<MessageType> allocated_by{};
    std::uint32_t reserved_entries = 0;
    bool owned = false;
    Requester standby{};  ///< A mutex's waiter that has no queue entry yet.
    bool free_pending = false;
    bool recently_used = true;
    std::uint32_t pass_overs = 0;  // Since the mutex's queue was last served in order.
    Pointer in_order_until = nil;
    Ends neocondition_queue{};
    Attendance attendance{};
  };

  // state_machine.cpp
  void dispatch(const Message& request);
  void dispatch_to(Pointer object, const Message& request);
  void allocate(const Message& request, Word data, std::uint32_t entries_to_reserve);
  std::optional<Pointer> find_free_entry();
  bool reclaim_idle_entry();
  void free(Pointer object);
  bool claim_unreserved_entry(Requester caller);
  void reply(MessageType type, Requester to, ObjectId id = {}, std::uint32_t value = 0);
  void idle_until(std::uint64_t accesses_so_far);

  // mutex_requests.cpp
  virtual void lock(Pointer mutex, Requester caller);
  virtual void unlock(Pointer mutex);
  void lock_or_stand_by(Pointer mutex, Requester caller);
  void admit_standby(Pointer mutex);
  void turn_waiters_away(Pointer mutex);
  bool grant_out_of_order(Pointer mutex, Ends waiters, Requester first);
  virtual void condition_wait(Pointer condition, Pointer mutex, Requester caller);
  virtual void signal(Pointer condition, Pointer mutex);
  virtual void broadcast(Pointer condition, Pointer mutex);
  Ends hand_mutex_to_first_waiter(Pointer condition, Ends waiters, Pointer mutex);
  bool is_owned(Pointer mutex) { return scratchpad_.read(data_word(mutex)) != 0; }
  void set_owner(Pointer mutex, Requester owner);

  // barrier_requests.cpp
  virtual void barrier_wait(Pointer barrier, Requester caller);
  virtual void release_waiters(Pointer barrier, std::uint32_t count);
  void hint_stragglers(Pointer barrier);

  // neocondition_requests.cpp
  void neo_sequence(Pointer neocondition, Requester caller);
  void neo_wait(Pointer neocondition, std::uint32_t seen, Requester caller);
  void neo_signal(Pointer neocondition);
  void neo_broadcast(Pointer neocondition);
  void advance_sequence(Pointer neocondition);
  void wake_first_sleeper(Pointer neocondition, std::uint64_t accesses_in_table);

  // location_requests.cpp
  void insert_handle(Pointer location, Word flags, Requester caller);
  void acquire_handle(Pointer handle, Requester caller);
  void release_handle(Pointer location);
  void offer_next_slot(Pointer location);

  std::uint64_t accesses() const { return scratchpad_.accesses() + idle_accesses_ - first_access_; }
  Cycles elapsed() const { return entry_cycles + accesses() * params_.spm_cycles + steps_; }
  Status& status(Pointer object) { return status_[object / control_entry_bytes]; }
  ObjectId id_of(Pointer object) { return layout_.id(tile_, object, status(object).frees); }
  bool is_live(ObjectId id);
  bool fits_its_object(const Message& request);
  bool names_outsiders_mutex(ObjectId id);

  TileId tile_;
  UnitParams params_;
  Layout layout_;
  Scratchpad scratchpad_;
  Queues queues_;
  std::vector<Status> status_;
  std::uint32_t unreserved_free_entries_;
  std::bitset<std::size_t{1} << core_bits> busy_cores_;  // As their kernels last reported.
  Gauge control_entries_held_;
  ExtensionStats extension_stats_;

  // The request being served.
  std::uint64_t first_access_ = 0;
  std::uint64_t idle_accesses_ = 0;
  std::uint64_t steps_ = 0;
  std::vector<TimedReply> replies_;
  std::vector<TileId> released_cores_;
};

}  // namespace subutai::sync_unit
