#pragma once

#include "sw_stack/backends/spinning.hpp"

namespace subutai::guest {

/// A core that runs critical sections for others. Each client has a mailbox line, which the
/// server's threads poll in turn. What only those threads share is plain data here: they run on one
/// core.
class RclServer {
 public:
  RclServer(Spinning& library, TileId core, ServerStats& stats);
  RclServer(const RclServer&) = delete;
  RclServer& operator=(const RclServer&) = delete;

  TileId core() const { return core_; }

  /// Has `section` run here under the lock whose holder word is `holder`, and waits for that.
  void request(Thread& self, Address holder, Section& section);

 private:
  struct Mailbox {
    Address line = 0;
    const Thread* client = nullptr;
    bool in_service = false;
  };
  struct Servicer {
    Thread* thread = nullptr;
    std::uint64_t epoch = 0;
  };

  Address mailbox_of(Thread& self);
  void add_servicer();
  void service(Thread& self, Servicer& own);
  std::size_t skip_passes(Thread& self, Cycles pass_cycles);
  bool make_pass(Thread& self, std::size_t first_slot);
  Address serve(Thread& self, Mailbox& mailbox);
  void manage(Thread& self);
  Cycles look_interval() const;
  void end_idleness();
  void back_up(Thread& self);
  void ensure_free_servicer(Thread& self);
  void elect_servicer(Scheduler& scheduler);

  Spinning& library_;
  TileId core_;
  ServerStats& stats_;
  Address mailbox_count_;
  std::deque<Mailbox> mailboxes_;
  PerThread<Address> own_mailbox_;

  std::deque<Servicer> servicers_;
  std::vector<Thread*> parked_;
  std::uint32_t free_ = 0;  // Servicing threads that are between passes.
  bool alive_ = false;
  std::uint64_t epoch_ = 1;  // Ahead of a new thread's, which is therefore elected first.

  // What lets the host skip an idle server. No guest code knows these.
  Thread* manager_ = nullptr;
  std::uint64_t news_ =
      0;               // Counts whatever can give a pass work: requests, sections and switches.
  bool idle_ = false;  // The only runnable servicing thread has found nothing to do.
  bool idle_at_last_look_ = false;
  Cycles skipped_look_ = never;  // The first one, while the manager is blocked.
};

}  // namespace subutai::guest
