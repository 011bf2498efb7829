// The checks of ordered read-write locks.

#include <algorithm>
#include <deque>
#include <set>

#include "traces/checks.hpp"
#include "traces/walk.hpp"
#include "traces/words.hpp"

namespace subutai::traces {
namespace {

/// The position in Trace::threads of each handle's thread, by its index in Trace::handles.
using HandleOwners = std::vector<std::size_t>;

class HandleUse {
 public:
  HandleUse(const Trace& trace, std::size_t thread, std::uint32_t thread_count,
            HandleOwners& owners)
      : trace_(trace), thread_(thread), thread_count_(thread_count), owners_(owners) {}

  void check(Event event, const Site& site) {
    if (event.op() == Op::Repeat) {
      loops_.push_back({held_, saturating_multiply(times(), event.value())});
    } else if (event.op() == Op::End) {
      if (loops_.back().held != held_)
        site.refuse("this 'repeat' body must leave the same handles acquired as it found");
      loops_.pop_back();
    } else if (event.op() == Op::Handle) {
      declare(event.operand(), site);
    } else if (event.op() == Op::Acquire || event.op() == Op::Release) {
      use(event, site);
    }
  }

 private:
  struct Loop {
    std::set<ObjectIndex> held;
    std::uint64_t times;
  };

  std::uint64_t times() const { return loops_.empty() ? 1 : loops_.back().times; }
  std::string name(ObjectIndex handle) const { return quote(trace_.objects[handle].name); }

  void declare(ObjectIndex handle, const Site& site) {
    if (!loops_.empty() || thread_count_ > 1) {
      site.refuse(
          "handle {} belongs to one thread; declare it outside of any 'repeat' and range of "
          "threads",
          name(handle));
    }
    declared_.insert(handle);
    owners_[trace_.objects[handle].count] = thread_;
  }

  void use(Event event, const Site& site) {
    const ObjectIndex handle = event.operand();
    if (!declared_.contains(handle)) {
      site.refuse("this thread has not declared handle {}; put its 'handle' line first",
                  name(handle));
    }
    if (event.op() == Op::Release) {
      if (held_.erase(handle) == 0)
        site.refuse("handle {} is not acquired here; acquire it first", name(handle));
    } else if (!held_.insert(handle).second) {
      site.refuse("handle {} is already acquired; release it first", name(handle));
    } else if (!trace_.handle(handle).iterative && (times() > 1 || !spent_.insert(handle).second)) {
      site.refuse("handle {} is acquired more than once; drop its 'once'", name(handle));
    }
  }

  const Trace& trace_;
  std::size_t thread_;
  std::uint32_t thread_count_;
  HandleOwners& owners_;
  std::set<ObjectIndex> declared_, held_, spent_;
  std::vector<Loop> loops_;
};

HandleOwners check_uses(const Trace& trace) {
  HandleOwners owners(trace.handles.size());
  const std::vector<std::uint32_t> thread_counts = trace.threads_per_program();
  for (std::size_t thread = 0; thread < trace.threads.size();
       thread += thread_counts[trace.threads[thread].program]) {
    const Program& program = trace.programs[trace.threads[thread].program];
    HandleUse use(trace, thread, thread_counts[trace.threads[thread].program], owners);
    for (std::size_t position = 0; position < program.events.size(); ++position) {
      use.check(program.events[position], {trace, program, position});
    }
  }
  return owners;
}

void make_rotations(Trace& trace) {
  std::vector<Handle*> order;
  order.reserve(trace.handles.size());
  for (Handle& handle : trace.handles) order.push_back(&handle);
  // Names break ties, since the order of the text must not matter.
  std::ranges::sort(order, {}, [&](const Handle* handle) {
    return std::tuple(handle->location, handle->priority, !handle->iterative,
                      std::string_view(trace.objects[handle->handle].name));
  });
  const Handle* previous = nullptr;
  for (Handle* handle : order) {
    const bool same_location = previous != nullptr && previous->location == handle->location;
    if (!same_location) {
      trace.objects[handle->location].count = static_cast<std::uint32_t>(trace.rotations.size());
      trace.rotations.emplace_back();
    }
    Rotation& rotation = trace.rotations.back();
    handle->seat = static_cast<Seat>(rotation.handles.size());
    rotation.handles.push_back(handle->handle);
    if (!same_location || previous->priority != handle->priority) {
      rotation.slots.push_back({handle->seat});
    } else if (previous->writes || handle->writes) {
      throw InputError("{}: handles {} and {} share priority {} on {}; only readers may",
                       trace.place(std::max(previous->line, handle->line)),
                       quote(trace.objects[previous->handle].name),
                       quote(trace.objects[handle->handle].name), handle->priority,
                       quote(trace.objects[handle->location].name));
    }
    ++rotation.slots.back().size;
    if (handle->iterative) ++rotation.slots.back().iterative;
    previous = handle;
  }
}

/// Finds deadlocks among handles by executing only the acquires and releases. The order of grants
/// does not depend on time, and other calls can only add waits, so a deadlock found here is
/// certain.
class DeadlockCheck {
 public:
  DeadlockCheck(const Trace& trace, const HandleOwners& owners)
      : trace_(trace), owners_(owners), awaited_(trace.threads.size()) {
    for (const Rotation& rotation : trace.rotations) turns_.emplace_back(rotation);
    for (const Thread& thread : trace.threads)
      cursors_.emplace_back(trace.programs[thread.program]);
    const std::set<std::size_t> players(owners.begin(), owners.end());
    runnable_.assign(players.begin(), players.end());
  }

  void run() {
    for (; !runnable_.empty(); runnable_.pop_front()) {
      if (!advance(runnable_.front())) return;
    }
    std::vector<bool> cleared(awaited_.size());
    for (std::size_t thread = 0; thread < awaited_.size(); ++thread)
      refuse_cycle_from(thread, cleared);
  }

 private:
  Turns& turns_of(const Handle& handle) { return turns_[trace_.objects[handle.location].count]; }
  std::size_t owner_of(const Handle& peer, Seat seat) const {
    return owners_[trace_.objects[trace_.rotation(peer.location).handles[seat]].count];
  }

  /// Runs the thread until it waits or ends. Returns false once the budget of events is used up,
  /// which bounds the time of the check; the simulation finds any later deadlock.
  bool advance(std::size_t thread) {
    for (; events_left_ > 0; --events_left_) {
      const Event* event = cursors_[thread].next();
      if (event == nullptr) return true;
      if (event->op() != Op::Acquire && event->op() != Op::Release) continue;
      const Handle& handle = trace_.handle(event->operand());
      if (event->op() == Op::Release) {
        release(handle);
      } else if (turns_of(handle).is_offered(handle.seat)) {
        turns_of(handle).acquire(handle.seat);
      } else {
        awaited_[thread] = &handle;
        return true;
      }
    }
    return false;
  }

  void release(const Handle& handle) {
    Turns& turns = turns_of(handle);
    if (!turns.release(handle.seat)) return;
    for (const Seat seat : turns.members()) {
      const std::size_t owner = owner_of(handle, seat);
      if (awaited_[owner] == nullptr || awaited_[owner]->location != handle.location ||
          awaited_[owner]->seat != seat)
        continue;
      turns.acquire(seat);
      awaited_[owner] = nullptr;
      runnable_.push_back(owner);
    }
  }

  /// The seat of a waiting thread that has yet to release the location.
  std::optional<Seat> seat_in_the_way(const Handle& handle) {
    for (const Seat seat : turns_of(handle).members()) {
      if (!turns_of(handle).has_released(seat) && awaited_[owner_of(handle, seat)] != nullptr)
        return seat;
    }
    return std::nullopt;
  }

  void refuse_cycle_from(std::size_t thread, std::vector<bool>& cleared) {
    std::vector<std::size_t> path;
    while (awaited_[thread] != nullptr && !cleared[thread]) {
      cleared[thread] = true;
      const auto seat = seat_in_the_way(*awaited_[thread]);
      if (!seat) return;
      path.push_back(thread);
      thread = owner_of(*awaited_[thread], *seat);
    }
    std::string cycle;
    for (auto step = std::ranges::find(path, thread); step != path.end(); ++step) {
      const Handle& handle = *awaited_[*step];
      const Seat ahead = *seat_in_the_way(handle);
      cycle += fmt::format(
          "\n  thread {} waits for {} on {}, behind {} of thread {}", trace_.threads[*step].number,
          quote(trace_.objects[handle.handle].name), quote(trace_.objects[handle.location].name),
          quote(trace_.objects[trace_.rotation(handle.location).handles[ahead]].name),
          trace_.threads[owner_of(handle, ahead)].number);
    }
    if (cycle.empty()) return;
    throw InputError("{}: the handles' order must deadlock; change a priority in this cycle:{}",
                     trace_.place(awaited_[thread]->line), cycle);
  }

  const Trace& trace_;
  const HandleOwners& owners_;
  std::vector<Turns> turns_;
  std::vector<Cursor> cursors_;
  std::vector<const Handle*> awaited_;
  std::deque<std::size_t> runnable_;
  std::uint64_t events_left_ = 10'000'000;
};

}  // namespace

void check_handles(Trace& trace) {
  if (std::ranges::count(trace.objects, ObjectKind::Handle, &Object::kind) == 0) return;
  const HandleOwners owners = check_uses(trace);
  make_rotations(trace);
  DeadlockCheck(trace, owners).run();
}

}  // namespace subutai::traces
