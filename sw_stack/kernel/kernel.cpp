#include "sw_stack/kernel/kernel.hpp"

#include "sim/errors.hpp"

namespace subutai::guest {
namespace {

constexpr std::uint32_t notice_bits = 96;
constexpr std::uint32_t register_bits = 32 * 64;

}  // namespace

Kernel::Kernel(const Machine& machine, const KernelParams& params, std::optional<Costs> costs,
               Observer* observer, std::function<void(std::uint32_t)> when_application_ends)
    : machine_(machine),
      free_(!costs),
      costs_(costs.value_or(Costs{0, 0, 0, 0, 0, 0, 0})),
      timeslot_cycles_(machine.clock.from_ns(params.timeslot_us * 1000)),
      observer_(observer),
      when_application_ends_(std::move(when_application_ends)),
      keep_histograms_(params.keep_histograms),
      live_(machine.cores.size()) {
  for (models::Core* core : machine.cores) {
    open_cores_.push_back(schedulers_.size());
    schedulers_.emplace_back(*this, *core, params);
  }
}

Thread& Kernel::add_thread(std::uint32_t application, std::optional<TileId> pinned_to,
                           std::function<void(Thread&)> body) {
  processes_.resize(std::max<std::size_t>(processes_.size(), application + 1));
  processes_[application].live.resize(live_.size());
  ++processes_[application].unfinished;
  Relations& relations = relations_.emplace_back();
  relations.pinned_to = pinned_to;
  relations.bearer =
      &threads_.emplace_back(static_cast<ThreadId>(threads_.size()), application, std::move(body));
  return *relations.bearer;
}

void Kernel::exchange_identities(Thread& one, Thread& other) {
  std::swap(relations_[index(one.identity())].bearer, relations_[index(other.identity())].bearer);
  one.exchange_identity(other);
}

void Kernel::place(Thread& thread) {
  std::vector<std::uint32_t>& siblings = processes_[thread.application()].live;
  std::size_t best = open_cores_.front();
  if (const auto pinned = relations_[index(thread.id())].pinned_to) {
    best = index(*pinned);
  } else {
    for (const std::size_t core : open_cores_) {
      if (std::pair(siblings[core], live_[core]) < std::pair(siblings[best], live_[best]))
        best = core;
    }
  }
  ++siblings[best];
  ++live_[best];
  schedulers_[best].adopt(thread);
}

void Kernel::start(Thread& thread) {
  place(thread);
  thread.scheduler().start(thread);
}

void Kernel::dedicate(TileId core) {
  std::erase(open_cores_, index(core));
  if (open_cores_.empty())
    throw InputError(
        "rcl: the servers would leave no core for the program; use a larger mesh or fewer servers");
  if (std::ranges::count(relations_, core, &Relations::pinned_to) > 0) {
    throw InputError("os.thread_cores: core {} is an rcl server; see rcl.server_cores",
                     index(core));
  }
  schedulers_[index(core)].dedicate();
}

Thread& Kernel::start_daemon(TileId core, Priority priority, std::function<void(Thread&)> body) {
  Thread& daemon =
      threads_.emplace_back(static_cast<ThreadId>(threads_.size()), 0, std::move(body));
  schedulers_[index(core)].adopt(daemon, priority);
  daemon.scheduler().start(daemon);
  return daemon;
}

void Kernel::create(Thread& self, Thread& child) {
  self.execute(costs_.system_call_cycles + costs_.create_cycles);
  place(child);
  notify(self.scheduler(), Notice::Start, child);
}

void Kernel::join(Thread& self, ThreadId identity) {
  self.execute(costs_.system_call_cycles);
  Thread& other = thread_known_as(identity);
  if (other.placed()) {
    notify(self.scheduler(), Notice::Join, other, self.id());
  } else {
    // A replay can get here before a third thread has created it: there is no core to ask yet.
    relations_[index(identity)].joiners.push_back(self);
  }
  self.scheduler().block();
}

void Kernel::sleep(Thread& self, Cycles cycles) const {
  self.execute(costs_.system_call_cycles);
  if (cycles > 0) self.scheduler().sleep(cycles);
}

void Kernel::yield(Thread& self) const {
  self.execute(costs_.system_call_cycles);
  self.scheduler().yield();
}

void Kernel::wake(Thread& self, Thread& sleeper, const Costs& costs) {
  self.core().execute(costs.wakeup_cycles);
  notify(self.scheduler(), Notice::Wake, sleeper);
}

void Kernel::retire(Thread& self) {
  const std::size_t core = index(self.core().tile());
  Process& process = processes_[self.application()];
  --process.live[core];
  --live_[core];
  if (--process.unfinished == 0) when_application_ends_(self.application());
  Thread::WaitQueue& joiners = relations_[index(self.identity())].joiners;
  while (!joiners.empty()) wake(self, take_first(joiners), costs_);
}

void Kernel::notify(Scheduler& from, Notice notice, Thread& subject, ThreadId joiner) {
  if (free_ || &subject.scheduler() == &from)
    return act_on(subject.scheduler(), notice, subject, joiner);
  const ThreadId name = notice == Notice::Join ? subject.identity() : subject.id();
  from.core().send({subject.core().tile(), noc::Endpoint::Core}, noc::TrafficClass::Kernel,
                   notice_bits + (notice == Notice::Arrive ? register_bits : 0),
                   {.words = {index(notice), index(name), index(joiner)}});
}

void Kernel::handle_message(Scheduler& scheduler, const models::ReceivedMessage& received) {
  if (received.sender != noc::Endpoint::Core) return drivers_.handle_message(scheduler, received);
  const auto [notice, subject, joiner] = received.message.words;
  const auto name = static_cast<ThreadId>(subject);
  act_on(scheduler, static_cast<Notice>(notice),
         notice == index(Notice::Join) ? thread_known_as(name) : thread(name),
         static_cast<ThreadId>(joiner));
}

void Kernel::act_on(Scheduler& here, Notice notice, Thread& subject, ThreadId joiner) {
  // A Join can find that its thread has moved on.
  if (&subject.scheduler() != &here) return notify(here, notice, subject, joiner);
  switch (notice) {
    case Notice::Start:
      return subject.scheduler().start(subject);
    case Notice::Wake:
      return subject.scheduler().wake(subject);
    case Notice::Arrive:
      return part_arrived(subject);
    case Notice::Join:
      if (subject.state() == Thread::State::Finished) {
        return notify(subject.scheduler(), Notice::Wake, thread(joiner));
      }
      return relations_[index(subject.identity())].joiners.push_back(thread(joiner));
  }
}

}  // namespace subutai::guest
