#include "sw_stack/kernel/futex.hpp"

#include "sim/random.hpp"

namespace subutai::guest {
namespace {

constexpr std::uint64_t buckets_per_core = 256;
constexpr Address null = 0;

// The words of a bucket, of a sleeper's node and of a core's node in a bucket's lock.
constexpr unsigned lock_tail = 0, first_sleeper = 1, last_sleeper = 2;
constexpr unsigned sleeper_word = 0, next_sleeper = 1;
constexpr unsigned lock_successor = 0, lock_granted = 1;

/// The word that points to whoever follows `sleeper`, or to the first if there is none.
Address link_after(Address sleeper, Address bucket) {
  return sleeper == null ? field(bucket, first_sleeper) : field(sleeper, next_sleeper);
}

void unlink_sleeper(Thread& self, Address bucket, Address previous, Address next) {
  self.store(link_after(previous, bucket), next);
  if (next == null) self.store(field(bucket, last_sleeper), previous);
}

}  // namespace

Futex::Futex(Kernel& kernel, const Costs& costs)
    : kernel_(kernel),
      costs_(costs),
      bucket_count_(buckets_per_core * kernel.core_count()),
      buckets_(kernel.heap().allocate_lines(bucket_count_)),
      lock_nodes_(kernel.heap().allocate_lines(kernel.core_count())),
      early_threads_(kernel.thread_count()),
      sleeper_nodes_(kernel.heap().allocate_lines(early_threads_)),
      to_wake_(kernel.core_count()) {}

Futex::Result Futex::wait(Thread& self, Address word, Word expected, WaitLimits limits) {
  self.execute(costs_.system_call_cycles);
  const Address node = sleeper_node_of(self);
  self.store(field(node, sleeper_word), word);
  self.store(field(node, next_sleeper), null);

  self.set_interrupts(false);
  const Address bucket = lock_bucket(self, word);
  const bool unchanged = self.load(word) == expected;
  if (unchanged) {
    const Address last = self.swap(field(bucket, last_sleeper), node);
    self.store(link_after(last, bucket), node);
  }
  unlock_bucket(self, bucket);
  Result result = Result::ValueChanged;
  if (unchanged) {
    const WaitResult end = self.scheduler().block(WaitReason::Futex, limits);
    result = end == WaitResult::Woken ? Result::Woken : give_up(self, word, end);
  }
  self.set_interrupts(true);
  return result;
}

// Takes the thread's node out of its bucket. If it is gone, a waker has counted this thread and its
// IPI is on the way. The thread then waits for that, so that the wake-up is neither lost nor left
// to end a later wait.
Futex::Result Futex::give_up(Thread& self, Address word, WaitResult why) const {
  const Address own = sleeper_node_of(self);
  const Address bucket = lock_bucket(self, word);
  Address previous = null;
  Address node = self.load(field(bucket, first_sleeper));
  while (node != null && node != own)
    previous = std::exchange(node, self.load(field(node, next_sleeper)));
  if (node == own) unlink_sleeper(self, bucket, previous, self.load(field(own, next_sleeper)));
  unlock_bucket(self, bucket);
  if (node == own) return why == WaitResult::TimedOut ? Result::TimedOut : Result::Interrupted;
  self.scheduler().block(WaitReason::Futex);
  return Result::Woken;
}

std::size_t Futex::wake(Thread& self, Address word, std::size_t count) {
  self.execute(costs_.system_call_cycles);
  self.set_interrupts(false);
  std::vector<Thread*>& woken = to_wake_[index(self.core().tile())];
  woken.clear();

  const Address bucket = lock_bucket(self, word);
  Address previous = null;
  for (Address node = self.load(field(bucket, first_sleeper));
       node != null && woken.size() < count;) {
    const bool matches = self.load(field(node, sleeper_word)) == word;
    const Address next = self.load(field(node, next_sleeper));
    if (matches) {
      unlink_sleeper(self, bucket, previous, next);
      woken.push_back(&sleeper_at(node));
    } else {
      previous = node;
    }
    node = next;
  }
  unlock_bucket(self, bucket);

  // The IPIs go out after the unlock, so that the first threads to wake do not find the bucket
  // still locked.
  for (Thread* sleeper : woken) kernel_.wake(self, *sleeper, WaitReason::Futex, costs_);
  self.set_interrupts(true);
  return woken.size();
}

Address Futex::sleeper_node_of(const Thread& thread) const {
  const std::size_t id = index(thread.id());
  return (id < early_threads_ ? sleeper_nodes_ : Heap::late_thread_region) +
         id * models::line_bytes;
}

Thread& Futex::sleeper_at(Address node) const {
  const Address first = node < Heap::late_thread_region ? sleeper_nodes_ : Heap::late_thread_region;
  return kernel_.thread(static_cast<ThreadId>((node - first) / models::line_bytes));
}

Address Futex::lock_node_of(const Thread& self) const {
  return lock_nodes_ + index(self.core().tile()) * models::line_bytes;
}

// A bucket has a queue lock, as in Linux. Test-and-set would make the baseline unfairly slow.
Address Futex::lock_bucket(Thread& self, Address word) const {
  const Address bucket = buckets_ + Random(word).below(bucket_count_) * models::line_bytes;
  const Address node = lock_node_of(self);
  self.store(field(node, lock_successor), null);
  self.store(field(node, lock_granted), 0);
  if (const Address predecessor = self.swap(field(bucket, lock_tail), node); predecessor != null) {
    self.store(field(predecessor, lock_successor), node);
    self.spin_while(field(node, lock_granted), 0);
  }
  return bucket;
}

void Futex::unlock_bucket(Thread& self, Address bucket) const {
  const Address node = lock_node_of(self);
  Address successor = self.load(field(node, lock_successor));
  if (successor == null) {
    if (self.compare_and_swap(field(bucket, lock_tail), node, null) == node) return;
    successor = self.spin_while(field(node, lock_successor), null);
  }
  self.store(field(successor, lock_granted), 1);
}

}  // namespace subutai::guest
