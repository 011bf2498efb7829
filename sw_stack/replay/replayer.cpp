#include "sw_stack/replay/replayer.hpp"

#include <cmath>

#include "sim/errors.hpp"
#include "sim/random.hpp"

namespace subutai::guest {

using traces::Op;

namespace {

Account account_for(Op op) {
  switch (op) {
    case Op::Compute:
      return Account::Compute;
    case Op::Read:
    case Op::Write:
    case Op::Fetch:
    case Op::Add:
      return Account::Memory;
    case Op::Sleep:
      return Account::Sleep;
    case Op::Yield:
    case Op::Migrate:
      return Account::Scheduler;
    default:
      return Account::Sync;
  }
}

/// Far beyond the longest run, yet safe to add to any time.
constexpr Cycles longest_delay = Cycles{1} << 62;

}  // namespace

Replayer::Replayer(Application& application, std::size_t position, Kernel& kernel,
                   const GuestParams& params, ReplayStats& stats)
    : app_(application),
      own_thread_(application.thread_at(position)),
      actor_(&own_thread_),
      kernel_(kernel),
      params_(params),
      stats_(stats),
      traced_(&application.trace_threads[position]) {
  traced_->runner = this;
}

void Replayer::run() {
  for (; const traces::Event* event = traced_->cursor.next(); ++traced_->step) replay(*event);
}

void Replayer::replay(traces::Event event) {
  actor_->charge_to(account_for(event.op()));
  follow_marks();
  traced_->call_begin = actor_->now();
  if (event.op() == Op::Create || event.op() == Op::Join) return create_or_join(event);
  if (event.op() == Op::Lock && app_.pthreads.delegates(event.operand()))
    return delegate_section(event);
  dispatch(event);
  record(event);
  if (!names_object(event.op())) return;

  if (event.op() == Op::Lock) touch_shared_lines(event.operand());
  if (event.op() != Op::Destroy) app_.finish_use(*actor_, event.operand());
  if (event.op() == Op::CondWait) {
    const ObjectIndex mutex = app_.trace.waits[event.value()].mutex;
    touch_shared_lines(mutex);
    app_.finish_use(*actor_, mutex);
  }
}

void Replayer::dispatch(traces::Event event) {
  using Kind = Obstacle::Kind;
  const ObjectIndex object = event.operand();
  Pthreads& pthreads = app_.pthreads;
  switch (event.op()) {
    case Op::Compute:
      return compute(event.value());
    case Op::Read:
    case Op::Write:
    case Op::Fetch:
      return access_memory(event);
    case Op::Add:
      return add(object, static_cast<std::int64_t>(event.value()));
    case Op::Sleep:
      return kernel_.sleep(*actor_, std::min(params_.clock.from_ns(event.value()), longest_delay));
    case Op::Yield:
      return kernel_.yield(*actor_);
    case Op::Lock:
      return lock({object, event.rank()});
    case Op::Unlock:
      end_section(object);
      return pthreads.unlock(*actor_, object);
    case Op::BarrierInit:
      return pthreads.barrier_init(*actor_, object);
    case Op::BarrierWait:
      return blocked_by({Kind::Barrier, object}, [&] { pthreads.barrier_wait(*actor_, object); });
    case Op::CondWait:
      return cond_wait(object, event.value());
    case Op::CondSignal:
      app_.signals.begin_signal(object);
      pthreads.cond_notify(*actor_, object, false);
      return app_.signals.end_signal(object);
    case Op::CondBroadcast:
      return pthreads.cond_notify(*actor_, object, true);
    case Op::ReadLock:
    case Op::WriteLock:
      return rw_lock({object, event.rank()}, event.op() == Op::WriteLock);
    case Op::RwUnlock:
      end_section(object);
      return pthreads.rw_unlock(*actor_, object);
    case Op::SemWait:
      return sem_wait({object, event.rank()});
    case Op::SemPost:
      if (app_.permit_orders[object]) app_.permit_orders[object]->note_post();
      return pthreads.sem_post(*actor_, object);
    case Op::Destroy:
      return app_.finish_use(*actor_, object);
    case Op::Migrate:
      return kernel_.migrate(*actor_, static_cast<TileId>(event.operand()));
    case Op::Mark:
      return pass_mark(object);
    case Op::Acquire:
      return blocked_by({Kind::Handle, object},
                        [&] { pthreads.acquire(*actor_, app_.trace.handle(object)); });
    case Op::Release:
      return pthreads.release(*actor_, app_.trace.handle(object));
    case Op::Handle:   // All are in their queues from the start.
    case Op::SemInit:  // The permits are there from the start.
    case Op::Create:
    case Op::Join:
    case Op::Repeat:
    case Op::End:
      return;
  }
}

void Replayer::record(traces::Event event) {
  const Cycles latency =
      actor_->now() - traced_->call_begin - std::exchange(traced_->call_stalled, 0);
  stats_.operations[index(event.op())].add(latency);
  if (event.op() == Op::Lock) (call_queued_ ? stats_.queued_locks : stats_.free_locks).add(latency);
  ++stats_.events_done;
  if (std::exchange(stats_.last_progress, actor_->now()) != actor_->now()) {
    stats_.events_in_cycle = 0;
  } else if (++stats_.events_in_cycle > params_.replay.max_events_in_cycle) {
    throw TimeLimitReached(
        "{}: the clock stands still at {} ns, so limits.simulated_ms cannot end the run; {} events "
        "took no time (limits.events_per_cycle)",
        place(), params_.clock.to_ns(actor_->now()), params_.replay.max_events_in_cycle);
  }
  if (Observer* observer = kernel_.observer()) {
    const std::string_view object =
        names_object(event.op()) ? app_.trace.objects[event.operand()].name : std::string_view();
    observer->event_ran(own_thread_.identity(), keyword(event.op()), object, traced_->call_begin,
                        actor_->now());
  }
  traced_->call_begin = actor_->now();
}

void Replayer::compute(Cycles recorded) {
  double factor = params_.replay.compute_scale;
  if (params_.replay.compute_jitter > 0) {
    Random noise = Random::keyed({params_.seed, index(own_thread_.identity()), traced_->step});
    factor *= 1 + params_.replay.compute_jitter * (2 * noise.fraction() - 1);
  }
  if (factor == 1) return actor_->execute(recorded);
  const double scaled = std::round(static_cast<double>(recorded) * factor);
  actor_->execute(static_cast<Cycles>(std::min(scaled, static_cast<double>(longest_delay))));
}

void Replayer::access_memory(traces::Event event) {
  const Address first = Heap::application_base(app_.number()) + event.value();
  for (Address line = models::line_of(first); line < first + event.operand();
       line += models::line_bytes) {
    if (event.op() == Op::Read) actor_->load(line);
    if (event.op() == Op::Fetch) actor_->fetch(line);
    // A trace does not say what was written, and zeros take no room on the host.
    if (event.op() == Op::Write) actor_->store(line, 0);
  }
}

void Replayer::add(ObjectIndex variable, std::int64_t amount) {
  actor_->fetch_and_add(app_.data_of(variable), amount);
  std::int64_t sum = 0;
  if (__builtin_add_overflow(app_.value_of(variable), amount, &sum)) {
    throw InputError(
        "{}: adding {} to '{}', which is {}, overflows its 64 bits; use smaller amounts", place(),
        amount, app_.trace.objects[variable].name, app_.value_of(variable));
  }
  app_.note_value(variable, sum);
}

void Replayer::pass_mark(ObjectIndex mark) {
  const PassedMark here{mark, actor_->now(), own_thread_.data_misses};
  if (const auto last = std::exchange(last_mark_, here)) {
    app_.intervals[{last->mark, mark}].add(last->time, here.time, here.misses - last->misses);
  }
}

// A range counts as one call for each thread.
void Replayer::create_or_join(traces::Event event) {
  for (traces::ThreadNumber number = event.operand(); number <= event.value(); ++number) {
    Thread& other = app_.thread_numbered(number);
    if (event.op() == Op::Create) {
      kernel_.create(*actor_, other);
    } else {
      blocked_by({Obstacle::Kind::Thread, number}, [&] { kernel_.join(*actor_, other.identity()); });
    }
    record(event);
  }
}

void Replayer::stall(const Obstacle& obstacle) {
  const Cycles begin = actor_->now();
  const Account before = actor_->charge_to(Account::ReplayStall);
  blocked_by(obstacle, [&] { traced_->stall(*actor_); });
  actor_->charge_to(before);
  traced_->call_stalled += actor_->now() - begin;
}

std::string Replayer::place() const {
  return app_.trace.place(
      app_.trace.programs[traced_->program].line_of(traced_->cursor.position()));
}

}  // namespace subutai::guest
