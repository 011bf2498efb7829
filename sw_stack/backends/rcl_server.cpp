#include "sw_stack/backends/rcl_server.hpp"

#include <boost/container/small_vector.hpp>

namespace subutai::guest {
namespace {

constexpr unsigned mailbox_lock = 0, mailbox_section = 1;
constexpr unsigned missing_passes_before_skipping = 4;

/// The clock, less the time that `thread` has slept or waited for its core.
Cycles own_time(const Thread& thread) {
  return thread.now() - thread.charged_to(Account::Scheduler) - thread.charged_to(Account::Sleep) -
         thread.charged_to(Account::ReplayStall) - thread.stats().sync_asleep_cycles;
}

}  // namespace

RclServer::RclServer(Spinning& library, TileId core, ServerStats& stats)
    : library_(library),
      core_(core),
      stats_(stats),
      mailbox_count_(library.new_line()),
      own_mailbox_(library.kernel.thread_count()) {
  Kernel& kernel = library.kernel;
  kernel.dedicate(core);
  manager_ = &kernel.start_daemon(core, Priority::Manager, [this](Thread& self) { manage(self); });
  kernel.start_daemon(core, Priority::Normal, [this](Thread& self) { back_up(self); });
  add_servicer();
}

void RclServer::request(Thread& self, Address holder, Section& section) {
  const Address mailbox = mailbox_of(self);
  self.store(field(mailbox, mailbox_lock), holder);
  self.store(field(mailbox, mailbox_section), section.address());
  // The server is told of the request directly, since no invalidation reaches it unless it holds
  // the line.
  ++news_;
  if (stats_.skipping_since != never) manager_->core().end_spin();
  library_.spin_while(self, field(mailbox, mailbox_section), section.address());
}

// A mailbox of a thread that has ended is used again, which keeps the passes short. That of a
// killed thread is not, since its last request may still be pending.
Address RclServer::mailbox_of(Thread& self) {
  Address& line = own_mailbox_[self];
  if (line != 0) return line;
  for (Mailbox& mailbox : mailboxes_) {
    if (mailbox.client->state() != Thread::State::Finished || mailbox.client->killed()) continue;
    mailbox.client = &self;
    return line = mailbox.line;
  }
  line = library_.new_line();
  mailboxes_.push_back({line, &self});
  ++stats_.clients;
  self.fetch_and_add(mailbox_count_, 1);
  return line;
}

void RclServer::add_servicer() {
  Servicer& servicer = servicers_.emplace_back();
  ++free_;
  ++stats_.servicing_threads;
  servicer.thread = &library_.kernel.start_daemon(
      core_, Priority::Servicing, [this, &servicer](Thread& self) { service(self, servicer); });
}

void RclServer::service(Thread& self, Servicer& own) {
  self.charge_to(Account::Sync);
  std::size_t first_slot = 0;
  unsigned missing_passes = 0;  // Whole passes in a row that missed in the cache and found no work.
  for (;;) {
    alive_ = true;
    own.epoch = epoch_;
    --free_;
    const std::uint64_t changes = self.core().changes();
    const std::uint64_t news = news_;
    const std::uint64_t misses = self.core().misses();
    const Cycles begin = self.now();
    const bool served = make_pass(self, first_slot);
    const bool whole = std::exchange(first_slot, 0) == 0;
    const bool missed_in_vain = whole && news == news_ && misses != self.core().misses();
    missing_passes = missed_in_vain ? missing_passes + 1 : 0;
    if (free_ > 0) {
      end_idleness();
      // A servicing thread retires if another took over while it was blocked, since one is enough.
      parked_.push_back(&self);
      self.scheduler().block(WaitReason::Library);
      continue;
    }
    ++free_;
    if (self.scheduler().has_other_runnable()) {
      end_idleness();
      library_.kernel.yield(self);
    } else if (!served && whole) {
      idle_ = true;
      if (missing_passes < missing_passes_before_skipping) {
        self.await_any_line(changes);
      } else {
        first_slot = skip_passes(self, self.now() - begin);
      }
    }
  }
}

// Mailboxes that do not fit the cache evict each other, so an idle server would miss for ever.
// Returns the slot that passes of `pass_cycles` each would have reached by the time there is news.
std::size_t RclServer::skip_passes(Thread& self, Cycles pass_cycles) {
  stats_.skipping_since = self.now();
  self.await_any_line(self.core().changes());
  const Cycles skipped = self.now() - std::exchange(stats_.skipping_since, never);
  stats_.skipped_cycles += skipped;
  return skipped % pass_cycles * mailboxes_.size() / pass_cycles;
}

bool RclServer::make_pass(Thread& self, std::size_t first_slot) {
  boost::container::small_vector<Address, 64> locks;
  const Word mailbox_count = self.load(mailbox_count_);
  for (std::size_t slot = first_slot; slot < mailbox_count; ++slot) {
    // Each mailbox read counts as progress. Otherwise the manager would cut short every pass that
    // lasts longer than a time slot, and none would ever end.
    alive_ = true;
    if (const Address lock = serve(self, mailboxes_[slot]); lock != 0) locks.push_back(lock);
  }
  if (locks.empty()) return false;
  std::sort(locks.begin(), locks.end());
  const auto distinct =
      static_cast<std::uint64_t>(std::unique(locks.begin(), locks.end()) - locks.begin());
  ++stats_.active_passes;
  stats_.sections += locks.size();
  stats_.locks_in_passes += distinct;
  if (distinct > 1) ++stats_.passes_with_several_locks;
  return true;
}

/// Returns the lock whose section it ran, or 0.
Address RclServer::serve(Thread& self, Mailbox& mailbox) {
  const Address request = field(mailbox.line, mailbox_section);
  // The request is marked before anything can preempt us, so that no second thread runs it too.
  if (self.load(request) == 0 || std::exchange(mailbox.in_service, true)) return 0;
  const Address holder = self.load(field(mailbox.line, mailbox_lock));
  const bool locked = self.compare_and_swap(holder, 0, 1) == 0;
  if (locked) {
    end_idleness();
    Section& section = Section::at(self.load(request));
    const Cycles begin = own_time(self);
    section.run(self);
    stats_.section_cycles += own_time(self) - begin;
    self.store(request, 0);
  }
  mailbox.in_service = false;
  if (locked) self.store(holder, 0);
  return locked ? holder : 0;
}

// Rescues the server from a section that spins or runs long: no mailbox was read for a whole slot.
void RclServer::manage(Thread& self) {
  for (;;) {
    self.execute(library_.kernel.costs().system_call_cycles);
    // Looks at an idle server change nothing, so the host skips them until end_idleness().
    if (idle_at_last_look_) {
      skipped_look_ = self.now() + look_interval();
      self.scheduler().block(WaitReason::Library);
    } else {
      idle_at_last_look_ = idle_;
      self.scheduler().block(WaitReason::Sleep, {.deadline = self.now() + look_interval()});
    }
    if (std::exchange(alive_, !alive_)) continue;
    end_idleness();
    ensure_free_servicer(self);
    elect_servicer(self.scheduler());
  }
}

Cycles RclServer::look_interval() const {
  return std::max(library_.kernel.timeslot_cycles(),
                  4 * library_.kernel.costs().preemption_cycles());
}

// Comes before anything but polling runs on this core. The manager's next look falls where it would
// have if none had been skipped.
void RclServer::end_idleness() {
  ++news_;
  idle_ = idle_at_last_look_ = false;
  Cycles due = std::exchange(skipped_look_, never);
  if (due == never) return;
  const Kernel& kernel = library_.kernel;
  const Cycles period =
      look_interval() + kernel.costs().preemption_cycles() - kernel.costs().switch_cycles;
  if (const Cycles now = manager_->now(); due < now)
    due += (now - due + period - 1) / period * period;
  manager_->scheduler().set_deadline(*manager_, due);
}

// It has the lowest priority, so it runs only when every servicing thread is blocked.
void RclServer::back_up(Thread& self) {
  for (;;) {
    ensure_free_servicer(self);
    library_.kernel.yield(self);
  }
}

void RclServer::ensure_free_servicer(Thread& self) {
  if (free_ > 0) return;
  ++stats_.rescues;
  const Costs& costs = library_.kernel.costs();
  if (parked_.empty()) {
    add_servicer();
    self.core().execute(costs.system_call_cycles + costs.create_cycles);
  } else {
    ++free_;
    self.scheduler().wake(*parked_.back(), WaitReason::Library);
    parked_.pop_back();
    self.core().execute(costs.system_call_cycles + costs.wakeup_cycles);
  }
}

// Each runnable servicing thread gets its turn before any gets a second.
void RclServer::elect_servicer(Scheduler& scheduler) {
  for (int attempt = 0; attempt < 2; ++attempt, ++epoch_) {
    for (Servicer& servicer : servicers_) {
      if (servicer.thread->state() != Thread::State::Ready || servicer.epoch >= epoch_) continue;
      servicer.epoch = epoch_;
      return scheduler.move_to_front(*servicer.thread);
    }
  }
}

}  // namespace subutai::guest
