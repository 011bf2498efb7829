#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/range/iterator_range_core.hpp>
#include <tuple>

#include "sw_stack/kernel/priority.hpp"

namespace subutai::guest {

/// What a RunQueue keeps inside each of its threads, so that queueing allocates nothing.
struct RunQueueEntry {
  using Unchecked = boost::intrusive::link_mode<boost::intrusive::normal_link>;
  using ListHook = boost::intrusive::list_member_hook<Unchecked>;
  using TreeHook =
      boost::intrusive::set_member_hook<Unchecked, boost::intrusive::optimize_size<true>>;

  ListHook in_turn;
  TreeHook by_rank;
  TreeHook by_age;
  std::int64_t turn = 0;  ///< Lower is nearer the front.
  Cycles claimed_at = never;
  Priority queued_priority = Priority::Normal;
};

/// The threads that wait for one core, in the order of their turns. Those above Priority::Normal
/// are also sorted by rank and by the age of their claims, so no operation walks the queue.
///
/// A `Task` derives from RunQueueEntry. Its `effective_priority()` returns an EffectivePriority.
template <class Task>
class RunQueue {
 public:
  bool empty() const { return in_turn_.empty(); }
  std::size_t size() const { return in_turn_.size(); }
  /// All the tasks, from the front. A call of update() leaves the range valid.
  auto in_turn() {
    return boost::make_iterator_range(boost::make_transform_iterator(in_turn_.begin(), &task_of),
                                      boost::make_transform_iterator(in_turn_.end(), &task_of));
  }

  void push_back(Task& task) {
    task.turn = ++last_turn_;
    in_turn_.push_back(task);
    sort_in(task);
  }
  void move_to_front(Task& task) {
    erase(task);
    task.turn = --first_turn_;
    in_turn_.push_front(task);
    sort_in(task);
  }
  void erase(Task& task) {
    in_turn_.erase(in_turn_.iterator_to(task));
    sort_out(task);
  }
  /// Call it whenever the effective priority of a queued task has changed.
  void update(Task& task) {
    sort_out(task);
    sort_in(task);
  }

  // These two need a task in the queue.
  Task& first_in_turn() { return task_of(in_turn_.front()); }
  /// The first in turn among those of the highest priority.
  Task& first_in_rank() { return by_rank_.empty() ? first_in_turn() : task_of(*by_rank_.begin()); }

  /// Priority::Normal if the queue is empty.
  Priority highest_priority() const {
    return by_rank_.empty() ? Priority::Normal : by_rank_.begin()->queued_priority;
  }

  /// A task whose priority rests on a claim that is at least `lifetime` old, or null.
  Task* find_lapsed(Cycles now, Cycles lifetime) {
    if (by_age_.empty() || now - by_age_.begin()->claimed_at < lifetime) return nullptr;
    return &task_of(*by_age_.begin());
  }

 private:
  using Entry = RunQueueEntry;

  struct Outranks {
    bool operator()(const Entry& one, const Entry& other) const {
      return one.queued_priority != other.queued_priority
                 ? one.queued_priority > other.queued_priority
                 : one.turn < other.turn;
    }
  };
  struct ClaimedEarlier {
    bool operator()(const Entry& one, const Entry& other) const {
      return one.claimed_at < other.claimed_at;
    }
  };
  template <Entry::TreeHook Entry::* Hook, class Order>
  using Tree =
      boost::intrusive::multiset<Entry, boost::intrusive::member_hook<Entry, Entry::TreeHook, Hook>,
                                 boost::intrusive::compare<Order>>;

  static Task& task_of(Entry& entry) { return static_cast<Task&>(entry); }

  void sort_in(Task& task) {
    std::tie(task.queued_priority, task.claimed_at) = task.effective_priority();
    if (task.queued_priority != Priority::Normal) by_rank_.insert(task);
    if (task.claimed_at != never) by_age_.insert(task);
  }
  void sort_out(Entry& entry) {
    if (entry.queued_priority != Priority::Normal) by_rank_.erase(by_rank_.iterator_to(entry));
    if (entry.claimed_at != never) by_age_.erase(by_age_.iterator_to(entry));
  }

  boost::intrusive::list<Entry,
                         boost::intrusive::member_hook<Entry, Entry::ListHook, &Entry::in_turn>>
      in_turn_;
  Tree<&Entry::by_rank, Outranks> by_rank_;
  Tree<&Entry::by_age, ClaimedEarlier> by_age_;
  std::int64_t first_turn_ = 0;
  std::int64_t last_turn_ = 0;
};

}  // namespace subutai::guest
