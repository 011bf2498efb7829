#include "traces/checks.hpp"

#include <map>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "traces/limits.hpp"
#include "traces/walk.hpp"
#include "traces/words.hpp"

namespace subutai::traces {
namespace {

/// The threads that run one program: consecutive in number and in Trace::threads.
struct ThreadRange {
  std::uint32_t program = 0;
  std::size_t first_index = 0;
  ThreadNumber first = 0;
  std::uint32_t size = 0;
};

/// Calls visit(event, site, times, range) for each event that runs; `times` counts one thread.
template <class Visitor>
void for_each_site(const Trace& trace, Visitor visit) {
  const std::vector<std::uint32_t> sizes = trace.threads_per_program();
  for (std::size_t at = 0; at < trace.threads.size(); at += sizes[trace.threads[at].program]) {
    const Thread& thread = trace.threads[at];
    const ThreadRange range{thread.program, at, thread.number, sizes[thread.program]};
    const Program& program = trace.programs[range.program];
    for_each_event(program, [&](Event event, std::size_t position, std::uint64_t times) {
      visit(event, Site{trace, program, position}, times, range);
    });
  }
}

class Totals {
 public:
  void count(Event event, const Site& site, std::uint64_t times, const ThreadRange& range) {
    if (range.program != std::exchange(program_, range.program)) time_ = 0;
    events_ = saturating_add(events_, saturating_multiply(times, range.size));
    if (events_ > limits::quantity) {
      site.refuse("the trace executes more than {} events; lower the repeat counts",
                  limits::quantity);
    }
    if (event.op() != Op::Compute && event.op() != Op::Sleep) return;
    time_ = saturating_add(time_, saturating_multiply(times, event.value()));
    if (time_ > limits::quantity) {
      site.refuse("thread {} computes and sleeps for more than {} cycles; shorten it", range.first,
                  limits::quantity);
    }
  }

 private:
  std::uint32_t program_ = 0;
  std::uint64_t time_ = 0;
  std::uint64_t events_ = 0;
};

/// Checks the `create` and `join` lines: each thread is created at most once, and by another
/// thread.
class CreationCheck {
 public:
  explicit CreationCheck(Trace& trace) : trace_(trace), creations_(trace.threads.size()) {}

  void note(Event event, const Site& site, std::uint64_t times, const ThreadRange& range) {
    const ThreadNumber first = event.operand();
    const auto last = static_cast<ThreadNumber>(event.value());
    const std::size_t first_index = find_range(first, last, site);
    if (first < range.first + range.size && last >= range.first) {
      site.refuse("thread {} would {} itself; name another thread", std::max(first, range.first),
                  keyword(event.op()));
    }
    if (event.op() == Op::Join) return;
    if (times > 1 || range.size > 1) {
      site.refuse("thread {} is created more than once; move this line out of its {}", first,
                  times > 1 ? "'repeat'" : "range of threads");
    }
    for (std::size_t child = first_index; child <= first_index + (last - first); ++child) {
      if (std::exchange(trace_.threads[child].created, true)) {
        site.refuse("thread {} is also created on line {}; create it once",
                    trace_.threads[child].number, creation_site(child).line());
      }
      creations_[child] = {range.first_index, site.position};
    }
  }

  /// Refuses a cycle of `create` lines, since none of its threads would start. A thread has at most
  /// one creator, so following the creators ends at an initial thread or in such a cycle.
  void check_for_cycles() const {
    constexpr std::size_t unseen = ~std::size_t{0};
    std::vector<std::size_t> seen_from(creations_.size(), unseen);
    for (std::size_t start = 0; start < creations_.size(); ++start) {
      std::size_t thread = start;
      for (; trace_.threads[thread].created && seen_from[thread] == unseen;
           thread = creations_[thread].creator) {
        seen_from[thread] = start;
      }
      if (seen_from[thread] == start) {
        creation_site(thread).refuse(
            "thread {} never starts, since it is created by its own descendant, thread {}; "
            "leave one of them uncreated, so that it starts at time 0",
            trace_.threads[thread].number, trace_.threads[creations_[thread].creator].number);
      }
    }
  }

 private:
  struct Creation {
    std::size_t creator, position;
  };

  std::size_t find_range(ThreadNumber first, ThreadNumber last, const Site& site) const {
    const auto from = trace_.find_thread(first);
    const auto to = trace_.find_thread(last);
    if (from && to && *to - *from == last - first) return *from;
    ThreadNumber missing = first;
    while (trace_.find_thread(missing)) ++missing;
    site.refuse("there is no thread {0}; add a 'thread {0}' section", missing);
  }

  Site creation_site(std::size_t thread) const {
    const Creation& birth = creations_[thread];
    return {trace_, trace_.programs[trace_.threads[birth.creator].program], birth.position};
  }

  Trace& trace_;
  std::vector<Creation> creations_;
};

/// Every recorded wait must name a signal that is sent.
class Signals {
 public:
  void count(Event event, std::uint64_t times, const ThreadRange& range) {
    sent_[{range.program, event.operand()}] += times;
  }

  void check(Event event, const Site& site) const {
    const Trace& trace = site.trace;
    const Wait& wait = trace.waits[event.value()];
    if (!wait.recorded) return;
    const auto sender = trace.find_thread(wait.sender);
    if (!sender) site.refuse("there is no thread {}; name the thread that signals", wait.sender);
    const auto found = sent_.find({trace.threads[*sender].program, event.operand()});
    const std::uint64_t sent = found == sent_.end() ? 0 : found->second;
    if (wait.signal > sent) {
      site.refuse(
          "thread {} never sends signal {} on {}: it sends {}; name one that is sent, "
          "counting from 1",
          wait.sender, wait.signal, quote(trace.objects[event.operand()].name), sent);
    }
  }

 private:
  std::map<std::pair<std::uint32_t, ObjectIndex>, std::uint64_t> sent_;  // By program, condition.
};

/// No two acquisitions of an object may share a rank. A recording's ranks count up from 0, so they
/// take one bit each; only ranks beyond an object's number of acquisitions go into a set.
class Ranks {
 public:
  explicit Ranks(const Trace& trace) : starts_(trace.objects.size() + 1) {}

  void count(Acquisition taken) { ++starts_[taken.object + 1]; }

  void close_count() {
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    dense_.resize(starts_.back());
  }

  void check(Acquisition taken, const Site& site, std::uint64_t times, const ThreadRange& range) {
    const auto name = [&] {
      const Object& object = site.trace.objects[taken.object];
      return fmt::format("{} {}", kind_name(object.kind), quote(object.name));
    };
    if (times > 1 || range.size > 1) {
      site.refuse("rank {} of {} is used more than once, through its {}; drop the rank", taken.rank,
                  name(), times > 1 ? "'repeat'" : "range of threads");
    }
    if (!claim(taken)) {
      site.refuse("rank {} of {} is also used on line {}; give each acquisition its own",
                  taken.rank, name(), first_line(taken, site.trace));
    }
  }

 private:
  bool claim(Acquisition taken) {
    const std::uint64_t bit = starts_[taken.object] + taken.rank;
    if (bit >= starts_[taken.object + 1]) return sparse_.insert(taken).second;
    if (dense_[bit]) return false;
    dense_[bit] = true;
    return true;
  }

  static std::uint64_t first_line(Acquisition taken, const Trace& trace) {
    std::uint64_t line = 0;
    for_each_site(trace, [&](Event event, const Site& site, std::uint64_t, const ThreadRange&) {
      if (line == 0 && trace.acquisition_of(event) == taken) line = site.line();
    });
    return line;
  }

  std::vector<std::uint64_t> starts_;
  std::vector<bool> dense_;
  std::set<Acquisition> sparse_;
};

}  // namespace

void check_trace(Trace& trace) {
  check_held_locks(trace);
  check_handles(trace);
  Totals totals;
  CreationCheck creations(trace);
  Signals signals;
  Ranks ranks(trace);
  for_each_site(
      trace, [&](Event event, const Site& site, std::uint64_t times, const ThreadRange& range) {
        const Op op = event.op();
        totals.count(event, site, times, range);
        if (op == Op::Create || op == Op::Join) creations.note(event, site, times, range);
        if (op == Op::CondSignal || op == Op::CondBroadcast) signals.count(event, times, range);
        if (const auto taken = trace.acquisition_of(event); taken && taken->rank != unranked)
          ranks.count(*taken);
      });
  creations.check_for_cycles();
  ranks.close_count();
  for_each_site(
      trace, [&](Event event, const Site& site, std::uint64_t times, const ThreadRange& range) {
        if (event.op() == Op::CondWait) signals.check(event, site);
        if (const auto taken = trace.acquisition_of(event); taken && taken->rank != unranked) {
          ranks.check(*taken, site, times, range);
        }
      });
}

}  // namespace subutai::traces
